"""Buccaneer Bones: plays each turn's dice exactly, values island powers, and uses the mate."""

from functools import cache, lru_cache
from itertools import combinations_with_replacement

import numpy as np

from piratedsl import pure

NEEDS = {"ships", "cup", "finds_treasure", "sail", "reroll", "adjust"}
FIELD = [""]

# What a ship's place is worth, where a treasure is 1. An island's worth includes its power.
LANES = range(1, 7)
AT_SEA = {1: 0.2, 6: 0.2, 2: 0.25, 5: 0.25, 3: 0.2, 4: 0.2}
ON_ISLAND = {1: 0.6, 6: 0.6, 2: 0.7, 5: 0.7, 3: 0.5, 4: 0.5}
FREE_MATE = 0.2  # a turn that moves nothing lets the mate be placed
THEFT = 1.5  # one more for this player, and one less for another
FADING = 0.3  # ships matter this much less with each treasure won


@cache
def hands(size):
    """Numbers each way that so many dice can fall."""
    return {hand: n for n, hand in enumerate(combinations_with_replacement(LANES, size))}


def number(dice):
    return hands(len(dice))[tuple(sorted(dice))]


@cache
def one_more(size):
    """For each hand and each face, the hand that one more die makes."""
    return np.array([[number((*hand, face)) for face in LANES] for hand in hands(size)])


@cache
def alike(size):
    return np.array([[min(hand.count(lane), 3) for lane in LANES] for hand in hands(size)])


def gains(view):
    """For each lane, what 0, 1, 2 and 3 dice of its face gain."""
    weight = max(1 - FADING * view.treasure, 0.1)
    may_steal = view.victim is not None and any(
        other.seat == view.victim and other.treasure for other in view.others
    )
    for lane, place in view.ships.items():
        sea, island = weight * AT_SEA[lane], weight * ON_ISLAND[lane]
        treasure = 1 - island
        pair, three = [(sea, island), (island - sea,) * 2, (0, treasure)][place]
        if place == view.island and view.finds_treasure(2):
            pair = treasure
        yield 0, 0, pair, THEFT if may_steal else three


@lru_cache(maxsize=2000)
def outlook(gain, size, adjusts, rerolls):
    """What each hand is worth with the best use of these adjustments and rerolls."""
    if rerolls:
        best = keeping(gain, size, adjusts, rerolls, 0)
        for kept in range(1, size + 1):
            fewer, best = best, keeping(gain, size, adjusts, rerolls, kept).copy()
            np.maximum.at(best, one_more(kept - 1), fewer[:, None])
    elif adjusts:
        best, rest = outlook(gain, size, adjusts - 1, 0).copy(), one_more(size - 1)
        turned = best[rest]
        np.maximum.at(best, rest[:, 1:], turned[:, :-1])
        np.maximum.at(best, rest[:, :-1], turned[:, 1:])
    else:
        moved = np.array(gain)[range(6), alike(size)].sum(axis=1)
        best = np.where(moved == 0, FREE_MATE, moved)
    return best


@lru_cache(maxsize=10_000)
def keeping(gain, size, adjusts, rerolls, kept):
    """What each hand of `kept` dice is worth if the others are now rerolled."""
    if kept == size:
        return outlook(gain, size, adjusts, rerolls - 1)
    return keeping(gain, size, adjusts, rerolls, kept + 1)[one_more(kept)].sum(axis=1) / 6


def mate_worth(action):
    if action.name == "scout":
        return ON_ISLAND[action.args[0]]
    return {"defend": 3, "thief": 2}.get(action.name, 0)


@pure
def choose(view, actions):
    if "sail" not in actions:
        return max(actions, key=mate_worth)
    if steals := [action for action in actions if action.name == "steal"]:
        return steals[0]
    cup, adjusts, rerolls = view.cup, view.adjusts_left, view.rerolls_left
    turn = tuple(gains(view)), len(cup)

    def without(dice):
        rest = list(cup)
        for face in dice:
            rest.remove(face)
        return rest

    def worth(action):
        if action.name == "reroll":
            kept = without(action.args[0])
            return keeping(*turn, adjusts, rerolls, len(kept))[number(kept)]
        if action.name == "adjust":
            face, by = action.args
            turned = [*without([face]), (face + by - 1) % 6 + 1]
            return outlook(*turn, adjusts - 1, 0)[number(turned)]
        return outlook(*turn, 0, 0)[number(cup)] if action.name == "sail" else -1

    return max(actions, key=worth)
