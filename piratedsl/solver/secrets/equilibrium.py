"""Values on a graph: of an equilibrium, of the best reply to a strategy, and of two strategies.

A value is the first seat's share of the win. The graph holds one strategy for both seats: the
`STRATEGY` of its trees, and the `CHANCES` of its open decisions.
"""

import numpy as np
from attrs import frozen

from piratedsl.codegen.typed_values import bits_of
from piratedsl.solver import limits
from piratedsl.solver.secrets.graph import Graph
from piratedsl.solver.secrets.kernels.regret import SETTLED
from piratedsl.solver.secrets.kernels.structs import (
    BOTH_SEATS,
    FIRST_SEAT_WINS,
    SECOND_SEAT_WINS,
    START,
    Data,
)
from piratedsl.solver.secrets.machine_code import loop

_SPARE_WORK, _MOST_PATIENCE = 10_000_000, 10_000  # leaves and iterations, to polish a small game
_ATTEMPTS = 4


@frozen
class Bounds:
    """What the first seat gets against a best reply, and by one. The game's value lies between."""

    low: float
    high: float

    @property
    def value(self) -> float:
        return (self.low + self.high) / 2

    @property
    def exploitability(self) -> float:
        """What a best reply gains, on average over the two seats."""
        return max(self.high - self.low, 0.0) / 2


def find_equilibrium(graph: Graph, target: float) -> Bounds:
    """Solves the parts one by one, last first. Their errors add up, so the whole is checked."""
    sequences = graph.count(Data.SEQUENCES)
    for field in (Data.REGRETS, Data.CURRENT, Data.SUMS):
        graph[field] = np.zeros(sequences)
    graph[Data.GAPS] = np.full(graph.count(Data.PARTS), -1.0)
    graph.data.set(PATIENCE=min(_SPARE_WORK // graph.count(Data.LEAVES), _MOST_PATIENCE))
    tolerance = target
    for _ in range(_ATTEMPTS):
        graph.data.set(TOLERANCE=bits_of(tolerance))
        _settle(graph, BOTH_SEATS, records=True, enough=max(tolerance / 1000, SETTLED))
        bounds = Bounds(best_reply(graph, 1), best_reply(graph, 0))
        if bounds.exploitability <= target:
            break
        tolerance *= max(target / bounds.exploitability, 0.2) * 0.7
    for field in (Data.REGRETS, Data.CURRENT, Data.SUMS):
        graph[field] = np.zeros(0)
    return bounds


def best_reply(graph: Graph, seat: int, records: bool = False) -> float:
    """The value if this seat does best against the other's strategy, which `records` then keeps."""
    value = _settle(graph, 1 << seat)
    if records:  # only now, or a loop would keep choices that were best for passing values
        graph.data.set(RECORDS=1)
        graph.run(loop("sweep", 2), 1 << seat)
    return value


def evaluate(graph: Graph) -> float:
    return _settle(graph, 0)


def _settle(graph: Graph, free: int, records: bool = False, enough: float = 1e-12) -> float:
    """Values start at a half, so play that never ends counts as a shared win."""
    graph[Data.VALUES] = values = np.full(graph.count(Data.POSITIONS), 0.5)
    values[FIRST_SEAT_WINS], values[SECOND_SEAT_WINS] = 1, 0
    graph.data.set(RECORDS=records)
    change = graph.data.words[Data.CHANGE :][:1].cast("B").cast("d")
    for _ in range(limits.SWEEPS_OF_MANY_SEATS):
        graph.run(loop("sweep", 2), free)
        if not graph.has_loops or change[0] < enough:
            return float(values[START])
    raise limits.too_large(graph.outline.game.name, "the values of its loops do not settle")
