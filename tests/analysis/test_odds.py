import csv
import json
from fractions import Fraction

import pytest
from pytest import approx

from piratedsl import InputError, TooLargeError, load_rules, odds
from tests.solver import small_games
from tests.solver.small_games import written


def stopping(view, actions):
    return "stop"


def test_two_dice(tmp_path):
    found = odds(written(tmp_path, small_games.NO_CHOICES), "sum(cup)", exact=True)
    assert found.fractions == {total: Fraction(6 - abs(total - 7), 36) for total in range(2, 13)}
    assert found.distribution == approx({value: float(f) for value, f in found.fractions.items()})
    assert found.exact_mean == 7
    assert "7 16.6667% 58.3333% " + "█" * 40 in " ".join(str(found).split())


def test_dice_of_many_sides_are_drawn_in_ranges(tmp_path):
    found = odds(written(tmp_path, small_games.NO_CHOICES, sides=100), "score")
    assert len(found.distribution) == 199 and found.mean == approx(101)
    assert "100..109" in str(found) and len(str(found).splitlines()) < 50


@pytest.mark.parametrize(
    ("expression", "keys", "mean"),
    [
        ("cup", ["[1, 1]", "[1, 2]", "[2, 2]"], None),
        ("x * 2 for each x in faces(cup)", ["[2]", "[2, 4]", "[4]"], None),
        ("me if score > 2 else nobody", ["nobody", "0"], None),
        ("score > 2", ["false", "true"], 0.75),
        ("-score", ["-4", "-3", "-2"], -3),
        ("dice + 1", ["3"], 3),
    ],
)
def test_every_kind_of_value(expression, keys, mean, tmp_path):
    found = odds(written(tmp_path, small_games.NO_CHOICES, sides=2), expression, exact=True)
    data = json.loads(json.dumps(found.to_json()))
    assert list(data["distribution"]) == keys and sum(data["distribution"].values()) == approx(1)
    assert data["mean"] == mean
    assert all(key in str(found) for key in keys)


def test_the_lowest_and_highest_means_hold_every_bot_between_them():
    lowest, highest = (odds("crows-nest", "booty", minimise=way).mean for way in (True, False))
    for bot in ("hold:at=5", "random", "perfect", "chaser"):
        assert lowest < odds("crows-nest", "booty", bot).mean <= highest + 1e-12


def test_fractions_of_a_random_bot_add_up():
    found = odds("crows-nest", "booty", "random", exact=True)
    assert sum(found.fractions.values()) == 1
    assert float(found.exact_mean) == approx(odds("crows-nest", "booty", "random").mean)


def test_a_turn_without_bound(tmp_path):
    pig = written(tmp_path, small_games.ENDLESS_PIG)
    assert odds(pig, "score").mean == approx(8.141794894, abs=1e-9)
    bold = odds(pig, "turn_total + 1", lambda view, actions: "roll")
    assert bold.distribution == approx({1: 1})
    throws = odds(written(tmp_path, small_games.UNTIL_A_SIX), "throws", stopping)
    assert throws.mean == approx(3, abs=1e-9)
    assert throws.distribution[4] == approx((2 / 3) ** 3 / 3) and len(throws.distribution) < 200


def test_a_turn_that_a_player_can_prolong_for_sure_has_no_provable_best(tmp_path):
    with pytest.raises(TooLargeError, match="improve the result without end"):
        odds(written(tmp_path, small_games.UNTIL_A_SIX), "throws", memory=0.02)


def test_a_turn_without_bound_has_no_fractions(tmp_path):
    with pytest.raises(InputError, match="no bound"):
        odds(written(tmp_path, small_games.UNTIL_A_SIX), "throws", stopping, exact=True)


def test_an_action_that_changes_nothing_is_no_obstacle_to_fractions(tmp_path):
    rules = written(tmp_path, small_games.STALLING)
    assert odds(rules, "score", exact=True).exact_mean == Fraction(7, 2)


def test_a_game_with_no_turn(tmp_path):
    with pytest.raises(InputError, match="before anyone has had a turn"):
        odds(written(tmp_path, small_games.NO_CHOICES + "plays: score > 0"), "score")


@pytest.mark.parametrize(
    ("expression", "keywords", "message"),
    [
        ("boty", {}, r"(?s)--of:1:1: unknown name 'boty'.*Did you mean 'booty'"),
        ("booty +", {}, "--of:1:"),
        ("", {}, "--of:1:"),
        ("12 // booty", {}, "--of:1:.*zero"),
        ("cup", {}, "no mean to play for"),
        ("booty", {"bot": "hold", "minimise": True}, "give one"),
    ],
)
def test_bad_questions(expression, keywords, message):
    with pytest.raises(InputError, match=message):
        odds(load_rules("crows-nest"), expression, **keywords)


def test_the_command(sim):
    command = ("odds", "--rules", "ship-deck", "--set", "rolls=1", "--of", "qualified")
    found = json.loads(sim(*command, "--format", "json").stdout)
    assert found["mean"] == found["distribution"]["true"] == approx(205 / 1296)
    rows = list(csv.DictReader(sim(*command, "--exact", "--format", "csv").stdout.splitlines()))
    assert [row["fraction"] for row in rows] == ["1091/1296", "205/1296"]
    assert "####" in sim(*command, env={"PYTHONIOENCODING": "ascii"}).stdout


def test_a_turn_in_a_game_of_teams_is_played_for_the_expression():
    assert odds("two-crews", "booty").mean == pytest.approx(odds("ship-deck", "booty").mean)
