"""The ways that a roll can fall, laid out for the turn evaluator's native code."""

from collections import Counter
from random import Random

import numpy as np
from numpy.typing import NDArray

from piratedsl.engine.state import to_words
from piratedsl.engine.turns.kernels.expand import DICE_COUNTS
from piratedsl.ir import dice
from piratedsl.ir.game import Game

MOST_THROWS, SAMPLED_THROWS = 10_000, 1_000


class Throws:
    """A roll with more than MOST_THROWS outcomes is stood in for by a fixed sample of them."""

    def __init__(self, game: Game) -> None:
        self._game, self.has_samples = game, False
        self.addresses = np.zeros((dice.PICK + 1) * DICE_COUNTS, np.int64)
        self._tables: list[NDArray[np.int64]] = []

    def add(self, entry: int) -> None:
        sides, count = divmod(entry, DICE_COUNTS)
        if dice.count_throws(count, sides) <= MOST_THROWS:
            ways = dict(dice.throws(count, sides))
        else:
            rng, self.has_samples = Random(entry), True
            rolls = (rng.choices(range(1, sides + 1), k=count) for _ in range(SAMPLED_THROWS))
            ways = Counter(map(dice.pack, rolls))
        total, width = sum(ways.values()), self._game.dice_words
        chances = np.array([way / total for way in ways.values()])
        moves = np.zeros((len(ways), self._game.move_words), np.int64)
        moves[:, 1 : 1 + width] = [to_words(bag, width) for bag in ways]
        self._tables.append(np.concatenate(([len(ways)], chances.view(np.int64), moves.ravel())))
        self.addresses[entry] = self._tables[-1].ctypes.data
