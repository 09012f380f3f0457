"""Passes over a graph: visits forwards from the start, and in value_iteration.py values backwards.

Both take one component at a time, and sweep it until it is still (Gauss-Seidel). A component
without a loop takes one sweep. One that sweeps cannot settle is handed back to Python.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from piratedsl.codegen.builder import Function, Memory, Module, Word
from piratedsl.codegen.typed_values import Narrow, Reals, forever, give_if
from piratedsl.solver import limits
from piratedsl.solver.kernels.structs import END, GraphData, Status

_NARROW = "EDGES", "ROLES", "ORDER", "BOUNDS", "CHOICES"  # arrays of 32-bit numbers
_DRAINED = 1e-17  # of the chance that came into a component
_WORK_BETWEEN_PAUSES = 50_000_000


def write_flow(module: Module) -> None:
    function, (graph, visits, pending), _ = module.function("flow", 3)
    _VisitsPass(function, graph).write(Reals(visits), Reals(pending))


class Pass:
    def __init__(self, function: Function, graph: Memory) -> None:
        self.function, self.graph = function, graph
        narrow = (Narrow(graph[GraphData[name]].memory()) for name in _NARROW)
        self.edges, self.roles, self.order, self.bounds, self.choices = narrow
        self.edge_at = graph[GraphData.EDGE_AT].memory()
        self.weights = Reals(graph[GraphData.WEIGHTS].memory())
        self.work = function.cell(0)

    @contextmanager
    def sweeps(self) -> Iterator[str]:
        """The body sweeps once, and then either finishes the component or comes again."""
        graph = self.graph
        with forever(self.function) as again:
            give_if(graph[GraphData.NEXT].equals(graph[GraphData.COMPONENTS]), Status.DONE)
            give_if(self.work.value > _WORK_BETWEEN_PAUSES, Status.PAUSED)
            give_if(graph[GraphData.SWEEPS] > graph[GraphData.MOST_SWEEPS], Status.UNSETTLED)
            graph[GraphData.SWEEPS] += 1
            yield again
            graph[GraphData.NEXT], graph[GraphData.SWEEPS] = graph[GraphData.NEXT] + 1, 0
            graph[GraphData.MOST_SWEEPS] = limits.QUICK_SWEEPS

    @contextmanager
    def members(self, backwards: bool = False) -> Iterator[Word]:
        component = self.graph[GraphData.NEXT]
        if backwards:
            component = self.graph[GraphData.COMPONENTS] - component - 1
        start, stop = self.bounds[component], self.bounds[component + 1]
        with self.function.counting(start, stop) as position:
            node = self.order[start + stop - position - 1 if backwards else position]
            self.work.value += self.edge_at[node + 1] - self.edge_at[node] + 1
            yield node

    @contextmanager
    def children(self, node: Word) -> Iterator[tuple[Word, Word]]:
        first = self.edge_at[node]
        with self.function.counting(0, self.edge_at[node + 1] - first) as index:
            yield index, self.edges[first + index]

    def chosen(self, node: Word) -> Word:
        return self.edges[self.edge_at[node] + self.choices[node]]


class _VisitsPass(Pass):
    """flow(graph, visits, pending) -> a Status. It moves the pending chance along the choices."""

    def write(self, visits: Reals, pending: Reals) -> None:
        function = self.function
        with self.sweeps() as again:
            moved = function.cell(0)
            with self.members(backwards=True) as node:
                chance, role = pending[node], self.roles[node]
                with function.when(chance > visits[node] * _DRAINED):
                    pending[node], visits[node], moved.value = 0.0, visits[node] + chance, 1
                    with function.when(role >= 0), self.children(node) as (index, child):
                        pending[child] += chance * self.weights[role + index]
                    with function.when(role < END):
                        pending[self.chosen(node)] += chance
            function.jump_if(moved.value, again)
