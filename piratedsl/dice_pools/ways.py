"""Arithmetic on counts of the ways to come to each value."""

import math
from collections.abc import Callable, Sequence
from operator import call
from typing import Any, TypeAlias

from piratedsl.dice_pools.nodes import COMBINE, Node, Work
from piratedsl.ir import dice

Ways: TypeAlias = dict[Any, Any]
# Makes a count of the ways for some dice to show one face: (ways, face, dice). It may give
# anything that adds and multiplies as a number does.
Tag: TypeAlias = Callable[[int, int, int], Any]


def untagged(ways: int, _face: int, _dice: int) -> int:
    return ways


def sides_of(pool: Node) -> dict[int, int]:
    """How many sides of each of its dice show each face."""
    return {face: sides for face, sides in enumerate(dice.counts(pool.args[0].data), 1) if sides}


def joiner(combines: Sequence[str]) -> Callable[[Any, Any], Any]:
    """Joins the values of one reading, or tuples of those of several."""
    functions = [COMBINE[name] for name in combines]
    if len(functions) == 1:
        return functions[0]
    return lambda first, second: tuple(map(call, functions, first, second))


def convolved(
    first: Ways, second: Ways, join: Callable[[Any, Any], Any], work: Work, cost: int = 1
) -> Ways:
    """Of a function of two independent values."""
    work.spend(len(first) * len(second) * cost)
    found: Ways = {}
    known = found.get
    for other, times in second.items():
        for value, ways in first.items():
            key = join(value, other)
            found[key] = known(key, 0) + ways * times
    return found


def less(first: Ways, second: Ways) -> Ways:
    """Of whether one independent number is below another, without going through the pairs."""
    holds = below = 0
    for value in sorted({*first, *second}):
        holds += below * second.get(value, 0)
        below += first.get(value, 0)
    found = {0: below * sum(second.values()) - holds, 1: holds}
    return {truth: ways for truth, ways in found.items() if ways}


def extreme(die: Ways, count: int, is_greatest: bool) -> Ways:
    """Of the greatest or the least of so many dice."""
    found, so_far = {}, 0
    for value in sorted(die, reverse=not is_greatest):
        found[value] = (so_far + die[value]) ** count - so_far**count
        so_far += die[value]
    return found


def power(die: Ways, count: int, work: Work) -> Ways | None:
    """Of the sum of so many dice, or None if their values lie too far apart for this method.

    It is J. C. P. Miller's recurrence for the power of a polynomial, which gets each coefficient
    from the few before it.
    """
    low = min(die)
    unit = math.gcd(*(value - low for value in die)) or 1
    terms = sorted(((value - low) // unit, ways) for value, ways in die.items())
    length = terms[-1][0] * count
    if length > count * math.comb(count + len(terms) - 1, count) or length > 10**6:
        return None
    work.spend(length * len(terms))
    (_, first), *rest = terms
    found = [first**count]
    for at in range(1, length + 1):
        total = 0
        for step, ways in rest:
            if step > at:
                break
            total += ((count + 1) * step - at) * ways * found[at - step]
        found.append(total // (at * first))
    return {low * count + unit * at: ways for at, ways in enumerate(found) if ways}
