from collections import Counter
from itertools import pairwise

import pytest

from piratedsl import Position, load_rules


def chi_squared(counts, cells):
    """In standard deviations from what fair dice would give."""
    expected = counts.total() / cells
    statistic = sum((count - expected) ** 2 / expected for count in counts.values())
    statistic += (cells - len(counts)) * expected
    return abs(statistic - (cells - 1)) / (2 * (cells - 1)) ** 0.5


def thrower(tmp_path, dice):
    path = tmp_path / "throws.yaml"
    path.write_text(
        f"players: 2\nstate:\n  turn:\n    cup: {dice}\n"
        "rules:\n  throw: at turn start, roll cup\n"
        "actions:\n  again:\n    do: roll cup\n  done:\n    do: end turn\n"
        "ends: false\nranking: highest seat"
    )
    return load_rules(path)


def throws(rules, count, action, seed=1, engine="native"):
    position = Position(rules, seed=seed, engine=engine)
    for _ in range(count):
        yield position.view().cup
        position.take(action)


@pytest.mark.parametrize(("dice", "sides"), [(1, 6), (5, 6), (13, 7), (8, 20), (100, 100)])
def test_dice_are_fair_and_alike_in_both_engines(tmp_path, dice, sides):
    rules = thrower(tmp_path, f"{dice} d {sides}")
    rolled = list(throws(rules, 20_000 // (dice + 3), "again"))
    assert {len(cup) for cup in rolled} == {dice}
    assert chi_squared(Counter(face for cup in rolled for face in cup), sides) < 4
    assert rolled[:50] == list(throws(rules, 50, "again", engine="interpreter"))


@pytest.mark.parametrize("action", ["again", "done"])
def test_one_roll_says_nothing_of_the_next(tmp_path, action):
    rolled = throws(thrower(tmp_path, "1 d 6"), 10_000, action)
    assert chi_squared(Counter(pairwise(rolled)), 36) < 4


def test_a_choice_in_one_turn_never_shifts_the_dice_of_another(tmp_path):
    rules = thrower(tmp_path, "5 d 6")
    busy = Position(rules, seed=1)
    for turn, cup in enumerate(throws(rules, 20, "done")):
        assert busy.view().cup == cup
        for action in ["again"] * (turn % 3) + ["done"]:
            busy.take(action)


def test_a_seed_gives_the_same_dice_in_every_release(tmp_path):
    assert list(throws(thrower(tmp_path, "3 d 6"), 3, "done", seed=2024)) == [
        (1, 3, 4),
        (1, 2, 5),
        (1, 2, 6),
    ]
