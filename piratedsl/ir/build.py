"""Shorthand for building expressions."""

from collections.abc import Callable, Iterable
from functools import partial, reduce

from piratedsl.ir.code import Const, Expr, If, Let, Local, Op

ZERO, ONE = Const(0), Const(1)
NO_DICE = Const(0, is_dice=True)


def op(name: str, *operands: Expr | int) -> Expr:
    return Op(name, tuple(Const(x) if isinstance(x, int) else x for x in operands))


def sum_of(parts: Iterable[Expr]) -> Expr:
    """The sum of one or more expressions."""
    return reduce(partial(op, "add"), parts)


def positive(number: Expr) -> Expr:
    return op("less", ZERO, number)


def choose(condition: Expr, then: Expr, otherwise: Expr) -> Expr:
    if isinstance(condition, Const):
        return then if condition.value else otherwise
    return If(condition, then, otherwise)


def let(value: Expr, body: Callable[[Expr], Expr]) -> Expr:
    """Evaluates the value once, however often the body uses it."""
    if isinstance(value, Const | Local):
        return body(value)
    local = Local()
    return Let(local, value, body(local))
