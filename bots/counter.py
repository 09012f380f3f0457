"""Liar's Dice: counts its own dice and the odds of the rest. It never bluffs, and believes no bid.

It makes the bid that is likeliest to be true, or calls if the last bid is likelier to be false.
"""

from functools import cache
from math import comb

from piratedsl import pure

NEEDS = {"hand", "matching", "in_play", "bid_count", "bid_face", "wild", "bid", "call"}
FIELD = [""]


@cache
def at_least(count, dice, chance):
    """The chance that so many of the dice match."""
    hits = range(max(count, 0), dice + 1)
    return sum(comb(dice, n) * chance**n * (1 - chance) ** (dice - n) for n in hits)


@pure
def choose(view, actions):
    unseen, faces = view.in_play - view.dice_left, range(1, view.sides + 1)
    mine = {face: view.matching(face) for face in faces}

    def truth(count, face):
        has_wild = view.wild in faces and view.wild != face
        return at_least(count - mine[face], unseen, (1 + has_wild) / view.sides)

    def safety(action):
        if action == "call":
            return 1 - truth(view.bid_count, view.bid_face)
        return truth(*action.args)

    return max(actions, key=safety)
