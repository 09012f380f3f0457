"""A game changed so that it also stops as each turn starts, and what its blocks lead to."""

from enum import IntEnum
from itertools import count

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from piratedsl.ir import code
from piratedsl.ir.code import BasicBlock, Const, Note
from piratedsl.ir.game import ActionKind, Game
from piratedsl.ir.walk import targets


class Leads(IntEnum):
    """Where an action goes before any die falls."""

    ONWARD = 0
    MAYBE_BACK = 1  # to the decision that offered it
    TO_A_ROLL = 2


class Fact(IntEnum):
    """The columns of `Horizon.facts`."""

    LEADS = 0
    SIDES = 1
    AFTER_ROLL = 2


@frozen
class Horizon:
    """Play stops at block `stop` as if for a decision, and goes on at `stop + 1`."""

    game: Game
    stop: int

    @staticmethod
    def of(game: Game) -> "Horizon":
        program, stop = list(game.program), len(game.program)
        number = next(n for n in count() if Note("turn start") in program[n].steps)
        steps, exit = program[number].steps, program[number].exit
        cut = steps.index(Note("turn start"))
        site = next(s.site for block in program for s in block.steps if isinstance(s, code.Tick))
        onward = code.Emit((Const(stop + 1),), site)
        program[number] = BasicBlock(steps[:cut], code.Jump(stop))
        program.append(BasicBlock((), code.Decide((onward, onward), (stop + 1,), site)))
        program.append(BasicBlock(steps[cut:], exit))
        actions = {**game.actions, stop + 1: ActionKind("", ())}
        return Horizon(evolve(game, program=tuple(program), actions=actions), stop)

    def facts(self) -> NDArray[np.int64]:
        """A row for each block."""
        facts = np.zeros((len(self.game.program), len(Fact)), np.int64)
        for number, block in enumerate(self.game.program):
            if isinstance(block.exit, code.Roll):
                facts[number, Fact.SIDES :] = block.exit.sides, block.exit.target
            elif isinstance(block.exit, code.Decide):
                for target in block.exit.targets:
                    facts[target, Fact.LEADS] = self._leads(target, number)
        return facts

    def _leads(self, action: int, decision: int) -> Leads:
        seen, waiting, may_stop = {action}, [action], False
        while waiting:
            number = waiting.pop()
            exit = self.game.program[number].exit
            may_stop |= isinstance(exit, code.Decide | code.Finish)
            if number == decision:
                return Leads.MAYBE_BACK
            if number != self.stop and not isinstance(exit, code.Roll):
                waiting += set(targets(exit)) - seen
                seen.update(waiting)
        return Leads.ONWARD if may_stop else Leads.TO_A_ROLL
