"""Figures that were worked out independently. The slowest is in tests/benchmarks/solver.py."""

from fractions import Fraction

import pytest
from pytest import approx

from piratedsl import load_rules, odds, solve
from tests.solver.small_games import written

# The chance to qualify, and the mean booty: standing at once, at best, and rerolling single dice.
ONE_TURN = {
    "ship-deck": ("3763046617600913771/4738381338321616896", 5.210810209, 6.646973854, 7.250305),
    "short-plank": ("42314697971/78364164096", 3.483727796, 4.084579617, 4.316351),
    "crows-nest": ("5809860091/8707129344", 4.355589027, 5.043120582, 5.318769),
    "mutiny": ("10138428391/13060694016", 7.691866506, 8.908865692, 9.721180),
}
# Seat 0's share: holding at 7 against 9, and with both perfect.
WHOLE_GAME = {
    "ship-deck": (0.440684739, 0.493683180),
    "short-plank": (0.499797000, 0.497682896),
    "crows-nest": (0.501156638, 0.496806069),
    "mutiny": (0.420087980, 0.494770095),
}
FARKLE_THROW = """
extends: farkle
params:
  thrown: 1
state:
  turn:
    cup: thrown d 6
rules:
  one throw only: after roll, end turn
"""


def nine_places(value):
    return approx(value, abs=1e-9)


def six_places(value):
    return approx(value, abs=5e-7)


@pytest.mark.parametrize("game", ONE_TURN)
def test_one_turn_of_the_ship_deck_family(game, tmp_path):
    qualifying, standing, best, splitting = ONE_TURN[game]
    assert odds(game, "qualified", exact=True).exact_mean == Fraction(qualifying)
    assert odds(game, "booty", "hold:at=0").mean == nine_places(standing)
    assert odds(game, "booty").mean == nine_places(best)
    split = written(tmp_path, f"extends: [{game}, split-booty]")
    assert odds(split, "booty").mean == six_places(splitting)


@pytest.mark.parametrize(("rolls", "chance"), [(1, "205/1296"), (2, "3589927/10077696")])
def test_qualifying_in_fewer_rolls(rolls, chance):
    rules = load_rules("ship-deck", {"rolls": rolls})
    assert odds(rules, "qualified", exact=True).exact_mean == Fraction(chance)


@pytest.mark.parametrize("game", WHOLE_GAME)
def test_whole_games_of_the_ship_deck_family(game):
    holding, perfect = WHOLE_GAME[game]
    assert solve(game, ["hold:at=7", "hold:at=9"]).values == nine_places((holding, 1 - holding))
    assert solve(game).values == nine_places((perfect, 1 - perfect))


def test_a_turn_of_pig_holding_at_20():
    found = odds("pig", "score", "pig:at=20")
    assert (found.distribution[0], found.mean) == six_places((0.624541, 8.141795))


def test_pig_for_two_holding_at_20():
    assert solve("pig", ["pig:at=20", "pig:at=20"]).values[0] == six_places(0.534698)


def test_perfect_pig():
    assert solve("pig", players=2).values[0] == nine_places(0.530592725)
    assert solve("pig", players=1).values == six_places((12.545232,))


def test_shutting_the_box():
    found = odds("shut-the-box", "box_shut", exact=True)
    assert found.exact_mean == Fraction(466473281, 6530347008)


def test_qualifying_at_midnight():
    assert odds("midnight", "qualified").mean == six_places(0.956727)


def test_the_lowest_mean_of_threes():
    lowest = Fraction(504205555, 80621568)
    assert odds("threes", "points", minimise=True, exact=True).exact_mean == lowest
    assert solve("threes").values == nine_places((float(lowest),))


def test_five_alike_at_yahtzee():
    assert odds("yahtzee", "alike == 5", exact=True).exact_mean == Fraction(347897, 7558272)


@pytest.mark.parametrize(
    ("dice", "chance"), [(1, "4/6"), (2, "16/36"), (3, "60/216"), (4, "204/1296"), (5, "600/7776")]
)
def test_a_farkle(dice, chance, tmp_path):
    rules = written(tmp_path, FARKLE_THROW, thrown=dice)
    assert odds(rules, "points(cup) == 0", exact=True).exact_mean == Fraction(chance)
