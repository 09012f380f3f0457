"""The ways that each roll of a reduced game can fall, as far as its rules can tell."""

from collections.abc import Collection

from piratedsl.ir import dice
from piratedsl.ir.code import Roll, Variable
from piratedsl.ir.game import Game
from piratedsl.solver import limits


class Rolls:
    """`blocks` are those that play can reach. Dice that are `exact` keep their very faces."""

    def __init__(self, game: Game, blocks: Collection[int], exact: Collection[Variable]) -> None:
        self._game, self._blocks, self._exact = game, blocks, exact
        self._merged: dict[tuple[Variable, int], dict[int, int] | None] = {}

    @property
    def are_merged(self) -> bool:
        """Whether one throw has stood for others, in any roll so far."""
        return any(self._merged.values())

    def merged(self, block: int, count: int) -> dict[int, int] | None:
        """A throw of each sort with the ways of that sort, unless all are to be listed."""
        roll = self._game.program[block].exit
        assert isinstance(roll, Roll)
        if (listed := dice.count_throws(count, roll.sides)) <= limits.FEW_OUTCOMES:
            return None
        from piratedsl.dice_pools.alike_throws import alike_throws, filled_by
        from piratedsl.dice_pools.nodes import Work

        if (bag := filled_by(self._game, block)) is None or bag in self._exact:
            return None
        if (bag, count) not in self._merged:
            work = Work(min(limits.POOL_WORK / 5, 50_000 + 5 * listed))
            found = alike_throws(self._game, self._blocks, bag, count, roll.sides, work)
            self._merged[bag, count] = found
        return self._merged[bag, count]
