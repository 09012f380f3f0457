"""Counts the throws that give each combination of values of some readings.

Where each die adds to the readings by itself, the dice are thrown one by one. Otherwise the faces
are gone through in order, as in Albert Julius Liu's "Icepool: Efficient Computation of Dice Pool
Probabilities" (2022). Either way, throws that agree so far are counted together.
"""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from piratedsl.dice_pools.bounds import is_linear, shape_of
from piratedsl.dice_pools.face_by_face import FaceByFace
from piratedsl.dice_pools.nodes import COMBINE, Node, Work, below
from piratedsl.dice_pools.ways import (
    Tag,
    Ways,
    convolved,
    extreme,
    joiner,
    power,
    sides_of,
    untagged,
)
from piratedsl.ir import dice

_Shares = dict[Node, dict[int, int]]  # by pool and face, how often such a die is in a hand


def pools_of(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in below([*nodes], lambda node: node.op == "pool") if node.op == "pool"]


def throws_of(pool: Node) -> int:
    return int(sum(sides_of(pool).values()) ** pool.args[1].data)


def count_throws(readings: Sequence[Node], work: Work, tag: Tag = untagged) -> Ways:
    """Its keys are the values of one reading, or tuples of those of several."""
    pools = pools_of(readings)
    shares = [_shares(reading.args[0]) if _is_per_die(reading) else None for reading in readings]
    if None in shares:
        return FaceByFace(readings, pools, work, tag).ways()
    starts = [reduce(COMBINE[r.data[0]], (row[0] for _, row in r.data[1])) for r in readings]
    ways: Ways = {_key(starts): 1}
    join = joiner([reading.data[0] for reading in readings])
    for pool in pools:
        parts = [
            _worths(r, s or {}, pool, x) for r, s, x in zip(readings, shares, starts, strict=True)
        ]
        die: Ways = {}
        for face, sides in sides_of(pool).items():
            key = _key([part(face) for part in parts])
            die[key] = die.get(key, 0) + tag(sides, face, 1)
        count = pool.args[1].data
        if len(readings) == 1 and tag is untagged:
            is_sum = join is operator.add
            if at_once := power(die, count, work) if is_sum else extreme(die, count, join is max):
                ways = convolved(ways, at_once, join, work)
                continue
        for left in reversed(range(count)):
            work.spend(0, ahead=len(ways) * len(die) * left * len(readings))
            ways = convolved(ways, die, join, work, len(readings))
    return ways


def _key(values: list[int]) -> Any:
    return values[0] if len(values) == 1 else tuple(values)


def _worths(reading: Node, shares: _Shares, pool: Node, start: int) -> Callable[[int], int]:
    """What one die of the pool gives the reading, by its face."""
    combine, rows, times = reading.data[0], dict(reading.data[1]), shares.get(pool, {})

    def worth(face: int) -> int:
        if face not in rows or not times.get(face):
            return 0 if combine == "add" else start
        row = rows[face]
        return int((row[1] - row[0]) * times[face] if combine == "add" else row[1])

    return worth


def _is_per_die(reading: Node) -> bool:
    combine, rows = reading.data
    if combine == "add":
        return all(is_linear(row) for _, row in rows)
    return all({*row[1:]} == {COMBINE[combine](*row[:2])} for _, row in rows)


def _shares(hand: Node) -> _Shares | None:
    """None if a die's being in the hand depends on the other dice."""
    if hand.op == "pool":
        return {hand: dict.fromkeys(shape_of(hand).most, 1)}
    if hand.op in ("const", "highest", "lowest"):
        return None
    first, second = hand.args[:: 1 if hand.args[0].sources or hand.op != "common" else -1]
    if (shares := _shares(first)) is None:
        return None
    if hand.op != "merge" and not second.sources:
        most = shape_of(first).most
        if any(0 < dice.count(second.data, face) < most[face] for face in most):
            return None
        is_kept = {f: bool(dice.count(second.data, f)) == (hand.op == "common") for f in most}
        return {p: {f: n for f, n in own.items() if is_kept.get(f)} for p, own in shares.items()}
    if hand.op not in ("merge", "split") or (others := _shares(second)) is None:
        return None
    for pool, other in others.items():
        own = shares.setdefault(pool, {})
        for face, times in other.items():
            own[face] = own.get(face, 0) + (times if hand.op == "merge" else -times)
    is_sound = all(times >= 0 for own in shares.values() for times in own.values())
    return shares if is_sound else None
