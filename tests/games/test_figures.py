"""Simulated play against exact figures that were computed without this package."""

from functools import cache
from itertools import compress, product
from operator import not_
from statistics import fmean

import pytest

from piratedsl import pure
from piratedsl.language.rules import load_rules
from tests.games.scripted import assert_near, rules_of, shares, simulate

GAMES = 400_000


def one_turn(names, bot):
    return simulate(rules_of(f"{names}+running-total", rounds=1), [bot], GAMES).results[:, 0]


def with_ranking(tmp_path, game, text):
    path = tmp_path / "measured.yaml"
    path.write_text(f"extends: {game}\n{text}")
    return load_rules(path)


def rolls(count):
    return product(range(1, 7), repeat=count)


def parts(dice):
    """Each way to pick some of the dice, with those that are left."""
    for picks in product((True, False), repeat=len(dice)):
        yield tuple(compress(dice, picks)), tuple(compress(dice, map(not_, picks)))


@cache
def booty_after(kept, rolled, rolls_left, split):
    """The best mean booty once `rolled` dice are thrown beside those kept."""

    def best(cup):
        keeps = {kept for kept, rest in parts(cup) if rest} if split else {()}
        again = (booty_after(k, len(cup) - len(k), rolls_left - 1, split) for k in keeps)
        return max(sum(cup), *again) if rolls_left > 1 else sum(cup)

    return fmean(best(tuple(sorted(kept + roll))) for roll in rolls(rolled))


@pure
def best_booty(view, actions):
    def mean(action):
        kept, rolled = list(view.cup), action.args[0] if action.args else view.cup
        for face in rolled:
            kept.remove(face)
        return booty_after(tuple(kept), len(rolled), view.rolls_left, "reroll_only" in actions)

    return max(actions, key=lambda action: view.booty if action == "stand" else mean(action))


@pytest.mark.parametrize(
    ("game", "qualifies", "first_booty", "best", "best_split"),
    [
        ("ship-deck", 0.794162890, 5.210810209, 6.646973854, 7.250305),
        ("short-plank", 0.539975108, 3.483727796, 4.084579617, 4.316351),
        ("crows-nest", 0.667253220, 4.355589027, 5.043120582, 5.318769),
        ("mutiny", 0.776254951, 7.691866506, 8.908865692, 9.721180),
    ],
)
def test_one_turn_of_the_ship_deck_family(game, qualifies, first_booty, best, best_split):
    standing = one_turn(game, "hold:at=0")
    assert_near(standing > 0, qualifies)
    assert_near(standing, first_booty)
    assert_near(one_turn(game, best_booty), best)
    assert_near(one_turn(f"{game}+split-booty", best_booty), best_split)


@pytest.mark.parametrize(("rolls", "chance"), [(1, 205 / 1296), (2, 3589927 / 10077696)])
def test_qualifying_early(rolls, chance):
    rules = rules_of("running-total", rounds=1, rolls=rolls)
    assert_near(simulate(rules, ["hold"], GAMES).results[:, 0] > 0, chance)


@pytest.mark.parametrize(
    ("game", "share"),
    [
        ("ship-deck", 0.440684739),
        ("short-plank", 0.499797000),
        ("crows-nest", 0.501156638),
        ("mutiny", 0.420087980),
    ],
)
def test_whole_games_of_hold_against_hold(game, share):
    assert_near(shares(simulate(rules_of(game), ["hold:at=7", "hold:at=9"], GAMES)), share)


def test_one_turn_of_pig(tmp_path):
    rules = with_ranking(tmp_path, "pig", "ends: true\nsolo_ranking: highest score")
    banked = simulate(rules, ["pig:at=20"], GAMES).results[:, 0]
    assert_near(banked == 0, 0.624541)
    assert_near(banked, 8.141795)


def test_a_game_of_pig():
    assert_near(shares(simulate(rules_of("pig"), ["pig:at=20"] * 2, 100_000)), 0.534698)


def test_the_threes_bot_reaches_the_lowest_possible_mean():
    assert_near(simulate(rules_of("threes"), ["threes"], GAMES).results[:, 0], 6.253979)


def test_the_best_chance_to_qualify_at_midnight():
    scores = simulate(rules_of("midnight"), ["midnight"], GAMES).results[:, 0]
    assert_near(scores > 0, 0.956727)


@cache
def chance_to_shut(tiles):
    if not tiles:
        return 1
    best = dict.fromkeys(range(2, 13), 0)
    for shut, rest in parts(tiles):
        if sum(shut) in best:
            best[sum(shut)] = max(best[sum(shut)], chance_to_shut(rest))
    return fmean(best[sum(roll)] for roll in rolls(2))


@pure
def best_shutter(view, actions):
    return max(actions, key=lambda a: chance_to_shut(tuple(sorted({*view.open} - {*a.args[0]}))))


def test_the_best_chance_to_shut_the_box():
    left_open = simulate(rules_of("shut-the-box"), [best_shutter], 40_000).results[:, 0]
    assert_near(left_open == 0, 466473281 / 6530347008)


@pure
def five_alike_or_nothing(view, actions):
    face = max(view.cup, key=view.cup.count)
    rest = tuple(other for other in view.cup if other != face)
    return next(a for wanted in (rest, "yahtzee") for a in actions if a.args == (wanted,))


def test_the_best_chance_of_five_alike(tmp_path):
    rules = with_ranking(tmp_path, "yahtzee", "ends: true")
    totals = simulate(rules, [five_alike_or_nothing], 100_000).results[:, 0]
    assert_near(totals == 50, 347897 / 7558272)
