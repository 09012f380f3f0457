"""Ranking seats and splitting a win: the one definition that the engines and the solver share.

A seat has one value for each line of the rule file's `ranking`. Later values break ties.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from piratedsl.ir.build import ZERO, op, positive, sum_of
from piratedsl.ir.code import Expr, Let, Local
from piratedsl.ir.game import Game


def beats(lowest_first: Sequence[bool], one: Sequence[Expr], other: Sequence[Expr]) -> Expr:
    """1 if `one` ranks above `other`, else 0. It is arithmetic, so native code has no branch."""
    if not one:
        return ZERO
    pair = (one[0], other[0]) if lowest_first[0] else (other[0], one[0])
    tie_break = beats(lowest_first[1:], one[1:], other[1:])
    return op("add", op("less", *pair), op("multiply", op("equal", *pair), tie_break))


@cache
def comparison(lowest_first: tuple[bool, ...]) -> tuple[Expr, list[Local], list[Local]]:
    """`beats` over two rows of locals, which the caller binds to two seats' values."""
    ones, others = ([Local() for _ in lowest_first] for _ in range(2))
    return beats(lowest_first, ones, others), ones, others


def beaten_seats(game: Game) -> Expr:
    """A bit for each seat that some other seat would beat if the game ended now."""
    scores = game.finish.scores
    rows = [[Local() for _ in row] for row in scores]
    bits = []
    for seat, own in enumerate(rows):
        rivals = (beats(game.lowest_first, rival, own) for rival in rows if rival is not own)
        bits.append(op("multiply", positive(sum_of((ZERO, *rivals))), 1 << seat))
    mask = sum_of(bits)
    for row, values in zip(rows, scores, strict=True):
        for local, value in zip(row, values, strict=True):
            mask = Let(local, value, mask)
    return mask


def shares(won: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Each seat's share of the win, which the winners split evenly. Seats are the last axis."""
    return np.asarray(won / won.sum(axis=-1, keepdims=True))
