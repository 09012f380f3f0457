import json
from random import Random

import pytest
from pytest import approx

from piratedsl import InputError, TooLargeError, load_rules, run_tournament, solve
from tests.solver import small_games
from tests.solver.brute_force import TooManyStates, brute_force
from tests.solver.small_games import written

TINY = {"dice": 3, "sides": 3, "need": [3], "rolls": 2, "rounds": 2}


def exactly(values):
    return approx([float(value) for value in values], abs=1e-9)


def moody(view, actions):
    """Reads what the rules themselves have no more use for."""
    return actions[(view.turns + view.round + sum(view.cup) + view.others[0].gold) % len(actions)]


@pytest.mark.parametrize(
    "variant", ["ship-deck", "boxcars", "running-total", "house-keeps-ties", "split-booty"]
)
def test_it_agrees_with_brute_force(variant):
    rules = load_rules(variant, TINY)
    assert solve(rules).values == exactly(brute_force(rules.tables()[0]))


def test_random_games_agree_with_brute_force(tmp_path):
    random, checked = Random(1), 0
    while checked < 6:
        try:
            rules = written(tmp_path, text := small_games.random_game(random))
            expected = brute_force(rules.tables()[0], most_states=1500)
        except (InputError, TooManyStates, RecursionError):
            continue
        assert solve(rules).values == exactly(expected), text
        checked += 1


@pytest.mark.parametrize("bots", [[moody, None], [None, moody], [moody, moody]])
def test_a_bot_and_the_best_reply_agree_with_brute_force(bots):
    rules = load_rules("ship-deck", TINY)
    assert solve(rules, bots).values == exactly(brute_force(rules.tables()[0], bots))


@pytest.mark.parametrize("players", [2, 3])
def test_decisions_by_another_player(players, tmp_path):
    rules = written(tmp_path, small_games.VETO, sides=4 if players == 2 else 2)
    solution = solve(rules, players=players)
    assert solution.values == exactly(brute_force(rules.tables(players)[0]))
    assert ("one equilibrium" in str(solution)) == (players == 3)


def test_a_random_bot_is_followed_exactly():
    value = solve("crows-nest", ["perfect", "random"]).values[0]
    played = run_tournament("crows-nest", ["perfect", "random"], games=40_000, seed=1, jobs=1)
    assert played.to_json()["seats"][0]["bots"]["perfect"] == approx(value, abs=4 * 0.0035)
    assert solve("crows-nest", [None, "random"]).values[0] > value + 1e-4


def test_a_bot_that_catches_everything_still_sees_true_values():
    def guarded(view, actions):
        try:
            return moody(view, actions)
        except BaseException:
            return actions[0]

    rules = load_rules("ship-deck", TINY)
    assert solve(rules, guarded).values == solve(rules, moody).values


def test_each_table_is_a_game_of_its_own():
    rules = load_rules("ship-deck", TINY | {"rounds": 1})
    solution = solve(rules, players=5)
    assert [row["table"] for row in solution.records()] == [1, 1, 1, 2, 2]
    assert solution.values == exactly([x for game in rules.tables(5) for x in brute_force(game)])


def test_games_that_loop(tmp_path):
    assert solve(written(tmp_path, small_games.UNTIL_A_SIX)).values == exactly([6])
    assert solve(written(tmp_path, small_games.STALLING)).values == exactly([0.5, 0.5])
    assert solve(load_rules("pig", {"goal": 2})).values == exactly([6 / 5])


def test_a_playoff_may_go_on_for_any_number_of_rounds():
    rules = load_rules("crows-nest", {"playoff": True, "rounds": 1, "starter": "fixed"})
    single = solve(load_rules(rules, {"playoff": False}), ["hold:at=7", "hold:at=7"]).values[0]
    assert single == approx(0.5)
    assert solve(rules, ["hold:at=7", "hold:at=7"]).values[0] == approx(0.5, abs=1e-9)
    assert 0.45 < solve(rules).values[0] < 0.5


def test_a_game_that_never_ends_is_said_to(tmp_path):
    with pytest.raises(InputError, match="can go on for ever, as it is played here"):
        solve(written(tmp_path, small_games.STALLING), lambda view, actions: "wait")
    never = small_games.NO_CHOICES.replace("round == 1", "any(score > 12 for each player)")
    with pytest.raises(InputError, match="can go on for ever, however it is played"):
        solve(written(tmp_path, never))


@pytest.mark.parametrize("dice", [60, 100])
def test_a_very_rare_way_out_gives_no_false_figure(dice, tmp_path):
    ending = "any(score == 2 * dice for each player)"
    rare = written(
        tmp_path, small_games.NO_CHOICES.replace("round == 1", ending), dice=dice, sides=2
    )
    assert solve(rare).values == exactly([2 * dice])
    with pytest.raises(InputError, match="do not settle"):
        solve(rare, players=2)


def test_an_error_in_play_is_located(tmp_path):
    faulty = small_games.NO_CHOICES.replace("score = sum(cup)", "score = 12 // (sum(cup) - 12)")
    with pytest.raises(InputError, match=r"game.yaml:12:\d+: .*zero"):
        solve(written(tmp_path, faulty))


def test_a_game_too_large_is_refused_with_advice(tmp_path):
    with pytest.raises(TooLargeError, match=r"(?s)do not fit in 0.01 GB.*pirate-sim tourney"):
        solve("yahtzee", memory=0.01)
    with pytest.raises(TooLargeError, match="'turn_total' has reached"):
        solve(written(tmp_path, small_games.ENDLESS_PIG, goal=5), memory=0.005)
    with pytest.raises(TooLargeError, match="100 dice of 100 sides"):
        solve(written(tmp_path, small_games.NO_CHOICES, dice=100, sides=100))


BOTS_THAT_CANNOT_BE_FOLLOWED = {
    "import random\ndef choose(v, a): return random.choice(a)": "random module|different answers",
    "def choose(v, a): return a[v.rng.random() < 0.5]": "real number",
    "def choose(v, a): return v.fork().actions[0]": "plays ahead",
    "n = []\ndef choose(v, a): n.append(0); return a[len(n) % 2]": "two different answers",
    "def choose(v, a): return 'dance'": "'dance' is not a legal action",
    "def choose(v, a): return 1 / 0": r'(?s)bot.py", line 1.*ZeroDivisionError',
    "def choose(v, a): raise SystemExit": "failed when offered stand, reroll",
}


@pytest.mark.parametrize(("source", "message"), BOTS_THAT_CANNOT_BE_FOLLOWED.items())
def test_a_bot_that_cannot_be_followed_is_named(source, message, tmp_path):
    (tmp_path / "bot.py").write_text(source)
    with pytest.raises(InputError, match=message):
        solve(load_rules("ship-deck", TINY), tmp_path / "bot.py")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"bots": ["hold"] * 3, "players": 2}, "3 bots for 2 seats"),
        ({"bots": ["hold"] * 2, "strategy": 5}, "these all have bots"),
        ({"bots": "pig"}, "pig cannot play"),
        ({"bots": "perfect:memroy=1"}, "Did you mean 'memory'"),
        ({"players": 9}, "is for 2 to 8 players"),
        ({"memory": float("nan")}, "gigabytes above 0"),
    ],
)
def test_bad_arguments(keywords, message):
    with pytest.raises(InputError, match=message):
        solve("crows-nest", **keywords)


def test_the_command(sim, tmp_path):
    (tmp_path / "chatty.py").write_text("def choose(view, actions):\n print(1); return actions[0]")
    command = ("solve", "--rules", "crows-nest", "--set", "rounds=1", "--bot", "-")
    found = json.loads(sim(*command, "--bot", "chatty.py", "--format", "json").stdout)
    assert found["players"] == ["best reply", "chatty"]
    assert found["values"][0] > 0.5 and sum(found["values"]) == approx(1) and found["states"] > 100
    assert (
        "pirate-sim tourney" in sim("solve", "--rules", "heckmeck", "--memory", 0.01, code=2).stderr
    )
