"""The weights of a graph's edges: each distinct list of chances is kept once."""

from array import array
from collections.abc import Iterable
from itertools import count as count_from

import numpy as np

from piratedsl.engine.state import to_words
from piratedsl.ir import dice
from piratedsl.ir import limits as language_limits
from piratedsl.ir.code import Roll
from piratedsl.ir.game import Game
from piratedsl.solver import limits
from piratedsl.solver.graph.positions import Floats, Integers
from piratedsl.solver.graph.rolls import Rolls
from piratedsl.solver.kernels.structs import CERTAIN, TURN
from piratedsl.solver.objectives import TURN_TAKEN

Ways = tuple[int, ...]  # for each edge, out of their sum
_COUNTS = language_limits.DICE + 1


class Chances:
    """The weights of all chance nodes in one array. A node's role is where its weights start."""

    def __init__(self, game: Game, rolls: Rolls) -> None:
        self._game, self._rolls = game, rolls
        self._listed: dict[tuple[int, int], tuple[int, int]] = {}
        self.ways: dict[int, Ways] = {TURN: (1,), CERTAIN: (1,)}
        self._roles: dict[Ways, int] = {(1,): CERTAIN}
        self._weights = array("d", [1.0, 1.0])
        self.rolls = np.zeros((len(game.program), 2), np.int64)
        entries = count_from(_COUNTS, _COUNTS)
        for number, block in enumerate(game.program):
            if isinstance(roll := block.exit, Roll):
                self.rolls[number] = roll.target, 0 if roll.label == TURN_TAKEN else next(entries)
        self.throw_at = np.zeros((next(entries), 2), np.int64)
        self.throw_at[1] = TURN, 1  # one die with no sides
        self.throws: Integers = np.zeros((len(self._weights), game.move_words), np.int64)

    @property
    def weights(self) -> Floats:
        return np.array(self._weights)

    def role(self, ways: Ways) -> int:
        return self._roles.get(ways) or self._roles.setdefault(ways, self._add(ways))

    def add_throws(self, block: int, count: int) -> None:
        roll, entry = self._game.program[block].exit, self.rolls[block, 1] + count
        assert isinstance(roll, Roll)
        if merged := self._rolls.merged(block, count):
            self.throw_at[entry] = self._add_throws(merged.items())
            return
        if dice.count_throws(count, sides := roll.sides) > limits.OUTCOMES:
            reason = f"{count} dice of {sides} sides fall in more than {limits.OUTCOMES:,} ways"
            hint = (
                "Read only their sum, a count, or the highest or lowest few. "
                "If a bot needs that, keep it in the state."
            )
            raise limits.too_large(self._game.name, reason, hint)
        if (count, sides) not in self._listed:
            self._listed[count, sides] = self._add_throws(dice.throws(count, sides))
        self.throw_at[entry] = self._listed[count, sides]

    def _add_throws(self, listed: Iterable[tuple[int, int]]) -> tuple[int, int]:
        """Gives their role, and how many they are."""
        game = self._game
        bags, ways = zip(*listed, strict=True)
        role = self._add(ways)
        throws = np.zeros((len(self._weights), game.move_words), np.int64)
        throws[: len(self.throws)] = self.throws
        throws[role:, 1 : 1 + game.dice_words] = [to_words(bag, game.dice_words) for bag in bags]
        self.throws = throws
        return role, len(ways)

    def _add(self, ways: Ways) -> int:
        role, total = len(self._weights), sum(ways)
        self.ways[role] = ways
        self._weights.extend(way / total for way in ways)
        return role
