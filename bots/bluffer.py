"""Liar's Dice: reads this round's bids as hints of the other hands, and now and then bluffs.

`trust` is the chance that a player has a die of a face that they bid. `bluff` is how often it
bids a face as if it had one more than it has.
"""

from functools import cache
from math import comb

from piratedsl import Bot

NEEDS = {"hand", "matching", "in_play", "bid_count", "bid_face", "wild", "bid", "call"}
FIELD = [""]


def at_least(count, dice, chance):
    hits = range(max(count, 0), dice + 1)
    return sum(comb(dice, n) * chance**n * (1 - chance) ** (dice - n) for n in hits)


@cache
def with_hints(count, dice, chance, hints, trust):
    """The same, where each hint means, as often as it is trusted, that one more die matches."""
    return sum(
        comb(hints, honest)
        * trust**honest
        * (1 - trust) ** (hints - honest)
        * at_least(count - honest, dice - honest, chance)
        for honest in range(hints + 1)
    )


class Bluffer(Bot):
    def __init__(self, trust=0.7, bluff=0.3):
        self.trust, self.bluff = float(trust), float(bluff)

    def choose(self, view, actions):
        faces, unseen = range(1, view.sides + 1), view.in_play - view.dice_left
        backers = {face: set() for face in faces}
        for event in view.history:
            if event.action == "bid" and event.seat != view.seat:
                backers[event.action.args[1]].add(event.seat)
        pretended = view.rng.choice(faces) if view.rng.random() < self.bluff else None
        mine, wild = {face: view.matching(face) for face in faces}, view.wild

        def truth(count, face):
            chance = (1 + (wild in faces and wild != face)) / len(faces)
            return with_hints(count - mine[face], unseen, chance, len(backers[face]), self.trust)

        def safety(action):
            if action == "call":
                return 1 - truth(view.bid_count, view.bid_face)
            count, face = action.args
            return truth(count - (face == pretended), face)

        near = (*actions[: 3 * view.sides], actions[-1])  # the least raises, and the call
        return max(near, key=safety)
