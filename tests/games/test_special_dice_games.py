"""The games with special dice, draws and piles, through the tools that read them."""

from fractions import Fraction

import pytest

from piratedsl import Position, load_rules, odds, replay, solve
from piratedsl.encoding.observations import Observations

ONE_THROW = load_rules("zombie-dice", {"throws": 1})


def test_the_first_throw_of_zombie_dice():
    assert odds(ONE_THROW, "shotguns == 3", exact=True).exact_mean == Fraction(94, 3861)
    assert odds(ONE_THROW, "score", exact=True).exact_mean == Fraction(29, 26)


def test_odds_keep_the_kinds_apart():
    found = odds(ONE_THROW, "wounds", "random").distribution
    assert found["red:shotgun", "red:shotgun", "red:shotgun"] == pytest.approx(1 / 286 / 8)
    assert sum(found.values()) == pytest.approx(1)


def best_turn(position):
    """The mean score of the first turn under best play, through the public interface alone."""
    if position.view(0).turns > 1 or position.over:
        return position.view(0).score

    def after(step, choice):
        step(child := position.copy(), choice)
        return best_turn(child)

    if position.actions:
        return max(after(Position.take, action) for action in position.actions)
    return sum(chance * after(Position.roll, faces) for faces, chance in position.outcomes())


def test_the_solver_the_planner_and_a_plain_search_agree():
    rules = load_rules("zombie-dice", {"throws": 2, "greens": 2, "yellows": 0, "reds": 2})
    position = Position(rules, manual_dice=True)
    assert odds(rules, "score").mean == pytest.approx(best_turn(position))
    position.roll(["green", "green", "red"])
    position.roll(["green:brain", "green:feet", "red:shotgun"])
    plan = position.view().plan(lambda after: after.score)
    assert plan[plan.best] == pytest.approx(best_turn(position))


def test_a_whole_game_is_solved():
    """Three green dice and one throw a turn bring a brain seven times in eight."""
    rules = load_rules("zombie-dice", {"throws": 1, "yellows": 0, "reds": 0, "goal": 1})
    assert solve(rules).values[0] == pytest.approx(8 / 7)


@pytest.mark.parametrize(
    ("name", "line"), [("zombie-dice", "draw "), ("button-men", "d12:"), ("sushizock", "draw -1")]
)
def test_a_record_spells_the_dice_out_and_replays(sim, tmp_path, name, line):
    record = tmp_path / "game.yaml"
    bots = ("--bot", name.replace("-", "_"), "--bot", "random", "--players", 2)
    sim(
        "tourney",
        "--rules",
        name,
        *bots,
        "--games",
        2,
        "--seed",
        1,
        "--jobs",
        1,
        "--record",
        record,
    )
    assert line in record.read_text()
    assert replay(record).games[0].steps[-1].kind == "end"


def test_a_learner_sees_kinds_and_piles():
    rules = load_rules("sushizock")
    view, features = Position(rules, seed=1).view(), Observations.of(rules.tables()[0])
    seen = dict(zip(features.names, features.encode(view), strict=True))
    assert (seen["len(bone_row)"], seen["bone_row[-1]"]) == (12, view.bone_row[-1])
    assert seen[f"cup.count({view.cup[0]})"] == view.cup.count(view.cup[0])
