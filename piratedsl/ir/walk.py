"""Walking over checked code."""

from collections.abc import Iterator

from piratedsl.ir import code
from piratedsl.ir.code import Expr


def operands(expr: Expr) -> tuple[Expr, ...]:
    match expr:
        case code.Op():
            return expr.operands
        case code.Read():
            return (expr.index,)
        case code.If():
            return expr.condition, expr.then, expr.otherwise
        case code.Let():
            return expr.value, expr.body
        case code.Check():
            return expr.condition, expr.value
        case code.Fold():
            return expr.low, expr.high, expr.initial, expr.step
        case code.Emit():
            return expr.values
    return ()


def descendants(*roots: Expr) -> Iterator[tuple[Expr, int]]:
    """Every expression in the roots, with its depth."""
    waiting = [(root, 0) for root in roots]
    while waiting:
        expr, depth = waiting.pop()
        yield expr, depth
        waiting.extend((operand, depth + 1) for operand in operands(expr))
