"""The chances of a finite turn as fractions.

Floating point has already ruled out the choices that are clearly worse. Those that it finds too
close to call are settled here exactly.
"""

from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

import numpy as np

from piratedsl.analysis import limits
from piratedsl.analysis.native.records import END
from piratedsl.analysis.turn import Turn
from piratedsl.errors import InputError

_LONGEST = 10**limits.DIGITS


def fractions_of(turn: Turn, sign: int) -> list[Fraction]:
    """The chance of each outcome."""
    graph, children = turn.graph, _worth_a_look(turn)
    try:
        order = list(TopologicalSorter(children).static_order())
    except CycleError:
        raise _no_fractions(turn, "can come back to where it was") from None
    outcome_at = dict(zip(graph.ends.tolist(), turn.outcome_at.tolist(), strict=True))
    if any(graph.roles[node] < END and len(children[node]) > 1 for node in order):
        _keep_best(turn, children, order, outcome_at, sign)
    reaches, chances = {0: Fraction(1)}, [Fraction(0)] * len(turn.outcomes)
    for node in reversed(order):
        if not (reach := _checked(reaches.pop(node, Fraction(0)), turn)):
            continue
        if node in outcome_at:
            chances[outcome_at[node]] += reach
            continue
        ways = _ways(turn, node)
        reach /= sum(ways)
        for child, way in zip(children[node], ways, strict=True):
            reaches[child] = reaches.get(child, 0) + reach * way
    return chances


def _worth_a_look(turn: Turn) -> dict[int, list[int]]:
    """The children of each node that best play may reach, with the chosen one first."""
    graph, worths, ranks = turn.graph, turn.worths.tolist(), turn.graph.ranks()
    found: dict[int, list[int]] = {}
    waiting = [0]
    while waiting:
        if (node := waiting.pop()) in found:
            continue
        if node >= graph.expanded:
            raise _no_fractions(turn, "has no bound on its length")
        children = graph.children(node)
        if graph.roles[node] < END:
            least = worths[node] - limits.TOLERANCE * max(abs(worths[node]), 1)
            rivals = (c for c in children if worths[c] >= least and ranks[c] < ranks[node])
            children = list(dict.fromkeys([children[turn.choices[node]], *rivals]))
        found[node] = children
        waiting += children
    return found


def _keep_best(
    turn: Turn,
    children: dict[int, list[int]],
    order: list[int],
    outcome_at: dict[int, int],
    sign: int,
) -> None:
    numbers = np.array(turn.outcomes, np.int64).tolist()
    worths: dict[int, Fraction] = {}
    for node in order:
        if node in outcome_at:
            worths[node] = Fraction(sign * numbers[outcome_at[node]])
            continue
        if turn.graph.roles[node] < END:
            children[node] = [max(children[node], key=worths.__getitem__)]
        ways = _ways(turn, node)
        total = sum(worths[child] * way for child, way in zip(children[node], ways, strict=True))
        worths[node] = _checked(Fraction(total, sum(ways)), turn)


def _ways(turn: Turn, node: int) -> tuple[int, ...]:
    return turn.graph.chances.ways.get(int(turn.graph.roles[node]), (1,))


def _checked(fraction: Fraction, turn: Turn) -> Fraction:
    if fraction.denominator > _LONGEST:
        raise _no_fractions(turn, f"needs more than {limits.DIGITS:,} digits")
    return fraction


def _no_fractions(turn: Turn, reason: str) -> InputError:
    name = turn.graph.positions.game.name
    return InputError(
        f"there are no fractions for this turn of {name}: it {reason}.\n"
        "Leave out --exact for decimals that are right to 1e-9."
    )
