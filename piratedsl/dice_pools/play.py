"""A game with no choices in it, as one formula of all that it rolls."""

from piratedsl.dice_pools.formulas import Formulas
from piratedsl.dice_pools.nodes import Cell, Node
from piratedsl.dice_pools.translation import Translator
from piratedsl.ir import code, dice
from piratedsl.ir.code import Expr
from piratedsl.ir.game import Game

_MOST_BLOCKS, _MOST_FORKS = 5_000, 40  # in all, and within each other
_State = dict[Cell, Node]


class NoFormula(Exception):
    """The game has a choice, a blind draw, or too many ways to go."""


class Play:
    """Follows a game with formulas in place of values, down both sides of every open branch."""

    def __init__(self, game: Game, formulas: Formulas, last_block: int, asked: Expr) -> None:
        self._game, self._formulas = game, formulas
        self._last_block, self._asked = last_block, asked
        self._state: _State = {}
        self._translator = Translator(formulas, game.top_face, self._read)
        self._blocks = 0

    def formula(self) -> Node:
        """Of what is asked, in the last block. It fails wherever a step on the way does."""
        return self._from(0, {}, forks=0)

    def _from(self, number: int, state: _State, forks: int) -> Node:
        formulas, risks = self._formulas, list[Node]()
        self._state = state
        while number != self._last_block:
            self._blocks += 1
            if self._blocks > _MOST_BLOCKS or forks > _MOST_FORKS:
                raise NoFormula
            block = self._game.program[number]
            for step in block.steps:
                if isinstance(step, code.Set):
                    risks += self._set(step.target, self._value(step.value))
            match block.exit:
                case code.Jump(target):
                    number = target
                case code.Roll() as roll:
                    number = self._rolled(roll)
                case code.Branch(condition, then, otherwise):
                    test = self._value(condition)
                    if test.sources or test.may_fail:
                        sides = [self._from(n, dict(state), forks + 1) for n in (then, otherwise)]
                        found = formulas.make("if", test, *sides)
                        break
                    number = then if test.data else otherwise
                case _:
                    raise NoFormula
        else:
            found = self._value(self._asked)
        for risk in reversed(risks):
            found = formulas.then(risk, found)
        return found

    def _read(self, cell: Cell) -> Node:
        return self._state.get(cell, self._formulas.zero)

    def _value(self, expr: Expr) -> Node:
        return self._translator.formula(expr)

    def _set(self, target: code.Read, value: Node) -> list[Node]:
        """Gives what may fail."""
        formulas, index, variable = self._formulas, self._value(target.index), target.variable
        for at in range(variable.size) if index.sources or index.may_fail else [index.data]:
            is_it = formulas.make("equal", index, formulas.const(at))
            self._state[variable, at] = formulas.make(
                "if", is_it, value, self._read((variable, at))
            )
        return [node for node in (index, value) if node.may_fail]

    def _rolled(self, roll: code.Roll) -> int:
        formulas, dice_set = self._formulas, self._game.dice_set
        if not roll.one_by_one:
            source = formulas.source(dice.pack(range(1, roll.sides + 1)))
            self._state[roll.outcome, 0] = formulas.make("pool", source, self._value(roll.count))
            return roll.target
        if roll.one_by_one.is_draw or not dice_set:
            raise NoFormula
        # Its dice land one at a time, in the first step of the next block. Here all land at once.
        landing, left = self._game.program[roll.target], roll.one_by_one.left
        table = next(step.target for step in landing.steps if isinstance(step, code.Set))
        assert isinstance(landing.exit, code.Jump)
        for kind in dice_set.sides:
            count = formulas.make("count", self._value(left), formulas.const(dice_set.place(kind)))
            pool = formulas.make("pool", formulas.source(dice_set.sides_as_bag(kind)), count)
            self._set(table, formulas.make("merge", self._value(table), pool))
        self._set(left, formulas.zero)
        return landing.exit.target
