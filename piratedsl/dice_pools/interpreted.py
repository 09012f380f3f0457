"""Code that has no formula, as a function that the interpreter works out for each throw."""

from functools import partial
from typing import Any

from attrs import frozen

from piratedsl.diagnostics import GameError
from piratedsl.dice_pools.nodes import Cell, Failure, Work
from piratedsl.ir.code import Expr, Variable
from piratedsl.ir.evaluate import Evaluator


class _Failed(Exception):
    pass


class _Inputs(Evaluator):
    def __init__(self, values: dict[Cell, Any]) -> None:
        super().__init__()
        self._values = values

    def read(self, variable: Variable, index: int) -> int:
        if type(value := self._values[variable, index]) is Failure:
            raise _Failed(value)
        return int(value)


@frozen(eq=False)
class Interpreted:
    """Gives a list as a tuple of its rows."""

    expr: Expr
    inputs: tuple[Cell, ...]
    is_list: bool
    work: Work

    def __call__(self, *values: Any) -> Any:
        evaluator = _Inputs(dict(zip(self.inputs, values, strict=True)))
        try:
            value = evaluator.value(self.expr, {})
            return tuple(evaluator.rows) if self.is_list else value
        except _Failed as failed:
            return failed.args[0]
        except GameError as error:
            return Failure(partial(GameError, *error.problems))
        except (ArithmeticError, LookupError, ValueError):
            return 0  # on the side of an `if` that is not taken
        finally:
            self.work.spend(4 * evaluator.evaluated)


def chained(*lists: Any) -> Any:
    """The rows of both. A list with none is 0."""
    failures = [rows for rows in lists if type(rows) is Failure]
    return failures[0] if failures else tuple(row for rows in lists for row in rows or ())
