"""The state that outlasts a turn, as columns for a regression and as terms for native code.

Each seat sees the table from its own place, so that one set of weights serves all seats. Weights
for each seat would give one of them the better player, and that would pass for an unfair game.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from piratedsl.analysis.compare.lookahead.player import Integers, Values
from piratedsl.analysis.compare.lookahead.records import ONE, Sum, Term
from piratedsl.ir.code import DICE, NOBODY, PLAYER, Variable
from piratedsl.ir.dice import FACES_IN_A_WORD
from piratedsl.ir.game import Game

Floats = NDArray[np.float64]
_MOST_VALUES = 8  # a number with no more than these gets a weight for each
_MOST_INDICATORS = 300


class Features:
    """A reading is a word, a shift and a mask. It gets a slope, and perhaps a table."""

    def __init__(self, game: Game, states: Integers) -> None:
        self._seats = seats = game.seats
        found = np.array([list(_readings(game, seat)) for seat in range(seats)])
        self._readings, self._is_player = found[..., :3], found[0, :, 3] == 1
        used = np.ptp(self._numbers(states), axis=0) > 0
        used[0] = True  # its table carries the constant
        self._readings, self._is_player = self._readings[:, used], self._is_player[used]
        numbers = self._numbers(states)
        self._low = np.where(self._is_player, NOBODY, numbers.min(axis=0))
        spans = np.where(self._is_player, seats + 1, np.ptp(numbers, axis=0) + 1)
        sizes = np.where(self._is_player | ((spans > 2) & (spans <= _MOST_VALUES)), spans, 1)
        self._sizes = np.where((sizes * (sizes > 1)).cumsum() > _MOST_INDICATORS, 1, sizes)
        self._starts = self._sizes.cumsum() - self._sizes
        self._owners = np.repeat(np.arange(len(sizes)), self._sizes)
        self._entries = np.arange(len(self._owners)) + (self._low - self._starts)[self._owners]
        self._tabled = self._sizes[self._owners] > 1
        self._centre = numbers.mean(axis=0)
        self._unit = ~self._is_player / np.maximum(numbers.std(axis=0), 0.5)

    def columns(self, states: Integers) -> Floats:
        """The rows of all the states for seat 0, then for seat 1, and so on."""
        numbers, tabled = self._numbers(states), self._tabled
        indicators = numbers[:, self._owners[tabled]] == self._entries[tabled]
        slopes = (numbers - self._centre) * self._unit
        return np.column_stack([np.ones(len(numbers)), slopes, indicators])

    def values(self, weights: Floats) -> Values:
        """From weights by column and `Sum`."""
        count, width = len(self._sizes), len(self._owners)
        slopes = np.rint(weights[1 : 1 + count] * self._unit[:, None] * ONE)
        table = np.zeros((width, len(Sum)))
        table[self._tabled] = weights[1 + count :] * ONE
        table[: self._sizes[0]] += weights[0] * ONE - self._centre @ slopes
        seat = np.arange(self._seats)[:, None]
        named = (self._is_player[self._owners] & self._tabled) & (self._entries != NOBODY)
        turned = np.where(named, (self._entries - seat) % self._seats - self._entries, 0)
        terms = np.zeros((self._seats, count, len(Term) + len(Sum)), np.int64)
        terms[..., : Term.LOW], terms[..., len(Term) :] = self._readings, slopes
        terms[..., Term.LOW], terms[..., Term.HIGH] = self._low, self._low + self._sizes - 1
        terms[..., Term.TABLE] = seat * width + self._starts - self._low
        return Values(terms, np.rint(table[np.arange(width) + turned]).astype(np.int64, order="C"))

    def _numbers(self, states: Integers) -> Integers:
        parts = []
        for seat, (words, shifts, masks) in enumerate(self._readings.transpose(0, 2, 1)):
            read = states[:, words] >> shifts & masks
            named = self._is_player & (read != NOBODY)
            parts.append(np.where(named, (read - seat) % self._seats, read))
        return np.concatenate(parts)


def _readings(game: Game, seat: int) -> Iterator[tuple[int, int, int, bool]]:
    """Dice go by face. The last item says whether the reading names a player."""
    for variable, first in game.slots.items():
        if first >= game.move_words and _lasts(game, variable):
            width, by_player = (
                game.width(variable.type),
                variable.keys and variable.keys.type == PLAYER,
            )
            for copy, key, part in product(
                range(variable.copies), range(variable.length), range(width)
            ):
                entry = (key + seat) % variable.length if by_player else key
                word = (
                    first
                    + ((copy + seat) % variable.copies * variable.length + entry) * width
                    + part
                )
                if variable.type == DICE:
                    yield from ((word, 8 * face, 255, False) for face in range(FACES_IN_A_WORD))
                else:
                    yield word, 0, -1, variable.type == PLAYER


def _lasts(game: Game, variable: Variable) -> bool:
    if variable.scope == "engine":
        return (
            variable in (game.turn_seat, game.round, game.turns) or variable.name == "first_player"
        )
    return variable.scope != "turn"
