"""The games with special dice, draws and piles, through the tools that read them."""

from fractions import Fraction

import pytest

from piratedsl import Position, explain, load_rules, make_env, make_vector_env, odds, replay, solve
from piratedsl.encoding.observations import Observations
from tests.records.told import play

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


def test_action_numbers_are_bounded_by_the_dice_and_the_room_of_a_pile():
    names = make_vector_env("sushizock", 1).action_names
    assert sum(name.startswith("keep") for name in names) == 252  # up to five dice, in five states
    assert "steal_bone(others[0], 12)" in names
    assert "steal_bone(others[0], 13)" not in names


MIXED_FACES = """
language: 2
players: 1
dice:
  odd: [1, 2, skull]
state:
  turn:
    cup: 1 odd + 1 d 2
rules:
  throw: at turn start, roll cup
actions:
  by_face(face in faces(cup)):
    do: end turn
  by_die(die in cup):
    do: end turn
  by_handful(some in subsets(cup)):
    do: end turn
ends: round == 20
ranking: fewest turns
"""


def test_pettingzoo_has_a_number_for_each_face_die_and_handful(tmp_path):
    (rules := tmp_path / "mixed.yaml").write_text(MIXED_FACES)
    env, offered = make_env(rules), set()
    env.reset(seed=1)
    while not env.last()[2]:
        numbers = env.last()[0]["action_mask"].nonzero()[0]
        offered |= {env.action_names[number] for number in numbers}
        env.step(numbers[0])
    assert {"by_face(skull)", "by_die(odd:1)", "by_die(1)", "by_handful([2, skull])"} <= offered
    assert not any(name.startswith("spare") for name in offered)


CAMELS = """
language: 2
players: 2
dice:
  blue: [1, 2]
  green: [1, 2]
terms:
  camels: blue..green
  leader: top(track[max(space)])
state:
  game:
    track: empty pile of camels, at most 2 for each n in 0..4
    space: 0 for each camel in camels
    lifted: empty pile of camels, at most 2
    pyramid: 1 blue + 1 green
  player:
    backed: blue
  turn:
    shaken: no dice
rules:
  line up: at game start, for each camel in camels, put camel on track[0]
  race: |
    at turn end
      draw 1 from pyramid into shaken, roll shaken
      for each camel in kinds(shaken)
        while camel not in lifted, draw 1 from track[space[camel]] into lifted
        for each rider in lifted, space[rider] += sum(shaken)
        draw 2 from lifted into track[space[camel]]
actions:
  back(camel in camels):
    when: seat == 0 or camel != next(me).backed
    do: backed = camel, end turn
ends: true
ranking: highest backed == leader
"""


@pytest.fixture
def camels(tmp_path):
    (path := tmp_path / "camels.yaml").write_text(CAMELS)
    return load_rules(path)


def test_a_table_of_piles_is_solved_and_planned(camels):
    """Green starts on top. It leads unless it moves first, and blue then rolls at least as high."""
    assert solve(camels).values == pytest.approx([5 / 8, 3 / 8])
    plan = Position(camels).view().plan(lambda after: after.backed in after.track[2][-1:])
    assert (plan.best.args, plan[plan.best]) == (("green",), pytest.approx(1 / 2))


def test_a_table_of_piles_is_told_drawn_and_explained(camels):
    narrator, record = play(camels, ["back green", ["blue"], [2]])
    assert "track 0 loses blue and green" in narrator.steps[-3].text
    assert narrator.board().table[1].cells == ("none", "none", "blue and green", "none", "none")
    assert replay(record).to_json()["games"][0]["steps"][-1]["state"]["table"]["track"]["2"] == [
        "blue",
        "green",
    ]
    types = {each.name: each.type for each in explain(camels).view}
    assert types["track"] == "mapping to tuple of str in kinds"


def test_a_learner_sees_a_table_of_piles(camels):
    env = make_vector_env(camels, 1)
    seen = dict(zip(env.observation_names, env.reset(seed=1)[0]["observation"][0], strict=True))
    assert (seen["len(track[0])"], seen["track[0][-1]"], seen["len(track[1])"]) == (2, 1, 0)
