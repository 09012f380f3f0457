"""Games that loop: slowly, at a price, or for ever."""

from fractions import Fraction

import pytest
from pytest import approx

from piratedsl import (
    InputError,
    Position,
    TooLargeError,
    coach,
    compare,
    odds,
    run_tournament,
    solve,
)
from piratedsl.analysis.coach.hints import advisor
from tests.solver.small_games import UNTIL_A_SIX, written

RUN_OF_TOP_FACES = """
players: 1
params:
  length: 4
  sides: 6
state:
  game:
    streak: 0
  turn:
    die: 1 d sides
rules:
  throw: at turn start, roll die, streak = streak + 1 if die has sides else 0
ends: streak == length
ranking: fewest turns
"""
# The walk ends at either bank, and a fair one takes the square of the distance.
WALK = """
players: 1
params:
  bank: 30
state:
  player:
    place: 0
  turn:
    coin: 1 d 2
rules:
  walk: |
    at turn start
      while place > -bank and place < 2 * bank, roll coin, place += 2 * sum(coin) - 3
ends: true
ranking: highest place
"""
TOLL = """
players: 1
params:
  toll: 1
  sides: 100
state:
  player:
    purse: 0
    tolls: 0
  turn:
    die: 1 d sides
rules:
  throw: at turn start, roll die
actions:
  cash:
    do: purse += sum(die), end turn
  retry:
    do: tolls += toll, roll die
ends: true
ranking: highest purse - tolls
"""
DUEL = """
players: 2
params:
  first: 2
  second: 2
state:
  player:
    alive: true
  turn:
    die: 1 d 6
terms:
  aim: first if seat == 0 else second
actions:
  fire:
    do: roll die, alive = sum(die) <= aim, next(me).alive = not alive, end game
  hold:
    do: end turn
ends: false
ranking: highest alive
"""
POINT = """
players: 1
state:
  player:
    wins: false
  turn:
    pair: 2 d 6
    mark: 0
rules:
  shoot: |
    at turn start
      roll pair
      mark = sum(pair)
      wins = mark in [7, 11]
      if mark in [4, 5, 6, 8, 9, 10] then
        roll pair
        while sum(pair) != 7 and sum(pair) != mark, roll pair
        wins = sum(pair) == mark
ends: true
ranking: highest wins
"""


@pytest.mark.parametrize(
    ("length", "turns", "shown"),
    [(4, 1554, "1554.000000\n"), (6, 55986, "55986.00000\n"), (12, 2612138802, "2612138802\n")],
)
def test_a_slow_loop_has_only_right_digits(length, turns, shown, tmp_path):
    solution = solve(written(tmp_path, RUN_OF_TOP_FACES, length=length))
    assert solution.values[0] == approx(turns, rel=1e-13)
    assert shown in f"{solution}\n" and "solved to 10 digits" in str(solution)


@pytest.mark.parametrize("bank", [30, 200])
def test_the_odds_of_a_long_walk(bank, tmp_path):
    found = odds(written(tmp_path, WALK, bank=bank), "place")
    assert found.distribution == approx({-bank: 2 / 3, 2 * bank: 1 / 3}, abs=1e-11)


def test_loops_have_fractions(tmp_path):
    assert odds(written(tmp_path, POINT), "wins", exact=True).exact_mean == Fraction(244, 495)
    assert odds(written(tmp_path, WALK), "place", exact=True).fractions[60] == Fraction(1, 3)
    assert odds(written(tmp_path, UNTIL_A_SIX), "score", exact=True).fractions == {6: 1}
    stopping = odds(written(tmp_path, UNTIL_A_SIX), "score", lambda v, a: "stop", exact=True)
    assert stopping.exact_mean == Fraction(11, 2)


@pytest.mark.parametrize(
    ("edits", "value"),
    [
        ({}, 1223 / 14),
        ({"purse: 0": "purse: 50"}, 50 + 1223 / 14),
        ({"highest purse - tolls": "lowest 2 * (tolls - purse) + 1"}, 1 - 1223 / 7),
        ({"ends: true": "ends: round == 3"}, 3 * 1223 / 14),
        ({"toll: 1": "toll: 0"}, 100),
    ],
)
def test_a_number_that_is_only_added_up_is_no_state(edits, value, tmp_path):
    text = TOLL
    for old, new in edits.items():
        text = text.replace(old, new)
    solution = solve(written(tmp_path, text))
    assert solution.values[0] == approx(value, abs=1e-10) and solution.states < 400


def test_every_tool_counts_rewards(tmp_path):
    rules = written(tmp_path, TOLL.replace("purse: 0", "purse: 10"), sides=6)
    assert odds(rules, "purse - tolls").mean == approx(14)
    assert odds(rules, "purse - tolls", exact=True).exact_mean == 14
    assert solve(rules, strategy=3).to_json()["strategy_losses"] == approx([0])
    lesson = coach(rules, lambda view, actions: "cash" if view.tolls > 0 else "retry")
    assert (*lesson.perfect, *lesson.values) == approx((14, 12.5))
    played = run_tournament(rules, ["perfect"], games=4000, seed=1, jobs=1)
    assert played["perfect"].rating == approx(14, abs=0.15)
    position = Position(rules, manual_dice=True)
    position.roll([1])
    position.take("retry")
    position.roll([6])
    assert advisor(rules, rules.tables()[0]).worths(position) == approx([15, 12])


def test_the_exact_mean_of_a_turn_without_bound(tmp_path):
    found = odds(written(tmp_path, TOLL), "tolls - purse", minimise=True, exact=True)
    assert found.exact_mean == Fraction(-1223, 14) and "= -1223/14" in str(found)
    assert found.to_json()["exact_mean"] == "-1223/14"


def test_a_loop_at_a_profit_has_no_best_play(tmp_path):
    with pytest.raises(TooLargeError, match="improve the result without end"):
        solve(written(tmp_path, TOLL, toll=-1))


@pytest.mark.parametrize(
    ("first", "second", "share", "stand_off"),
    [(2, 2, 1 / 2, 1), (1, 2, 1 / 2, 1), (4, 2, 2 / 3, 0), (2, 4, 1 / 3, 0), (1, 5, 1 / 6, 0)],
)
def test_a_stand_off_is_shared(first, second, share, stand_off, tmp_path):
    solution = solve(written(tmp_path, DUEL, first=first, second=second))
    assert solution.values == approx((share, 1 - share))
    assert solution.to_json()["stand_offs"] == approx([stand_off])
    assert ("100% of games" in str(solution)) == bool(stand_off)


def test_stand_offs_with_bots_and_more_seats(tmp_path):
    def holding(view, actions):
        return "hold"

    rules = written(tmp_path, DUEL)
    for bots in ([holding, holding], [None, holding], ["perfect", holding]):
        solution = solve(rules, bots)
        assert solution.values == approx((0.5, 0.5)) and "stand-off" in solution.note
    assert coach(rules, lambda view, actions: "fire").loss == approx(1 / 6)
    assert coach(rules, holding).loss == 0
    three = solve(written(tmp_path, DUEL.replace("players: 2", "players: 3"), first=1, second=1))
    assert three.values == approx([1 / 3] * 3) and three.stand_offs == (1,)


@pytest.mark.parametrize("seat", [0, 1])
def test_the_perfect_bot_with_the_better_aim_does_not_wait_for_its_rival(seat, tmp_path):
    fire = DUEL[DUEL.index("  fire:") : DUEL.index("  hold:")]
    hold_first = DUEL.replace(fire, "").replace("ends:", f"{fire}ends:")
    rules = written(tmp_path, hold_first, **{("first", "second")[seat]: 4})
    bots = [lambda view, actions: "hold"]
    bots.insert(seat, "perfect")
    assert solve(rules, bots).values[seat] == approx(2 / 3)


def test_compare_says_why_it_does_not_play_a_stand_off_perfectly(tmp_path):
    found = compare(written(tmp_path, DUEL), games=30, seed=1, jobs=1)
    assert "comes to stand-offs in perfect play" in " ".join(str(found).split())


def test_a_player_cannot_force_a_share_alone(tmp_path):
    alone = DUEL.replace("    do: end turn", "    when: seat == 0\n    do: alive = true")
    assert solve(written(tmp_path, alone)).values == approx((1 / 3, 2 / 3))
    with pytest.raises(InputError, match="can go on for ever"):
        solve(written(tmp_path, alone), lambda view, actions: "hold")
