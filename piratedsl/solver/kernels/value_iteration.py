"""The pass that takes values backwards from the ends of a graph, and makes the best choices."""

from piratedsl.codegen.builder import Cell, Function, Memory, Module, Word
from piratedsl.codegen.typed_values import Narrow, Real, RealCell, Reals, give_if, pick, real
from piratedsl.solver.kernels.graph_passes import Pass
from piratedsl.solver.kernels.structs import (
    BETTER,
    DOOMED,
    END,
    ENDLESS,
    FIRST_SEAT,
    TIED,
    TURN,
    GraphData,
    Status,
)

_STILL = 1e-14  # no value moved by more in a sweep
_UNMOVED = 1e-10  # more than the quick sweeps can add up while each seems still


def write_settle(module: Module) -> None:
    function, (graph,), _ = module.function("settle", 1)
    _ValuesPass(function, graph).write()


def _scale(value: Real) -> Real:
    return pick(abs(value) > 1.0, abs(value), 1.0)


class _ValuesPass(Pass):
    """settle(graph) -> a Status. The ends have their values already.

    A loop's values start below those of all its exits, and a choice gives way only to a better
    one, so going round for ever is never taken for a way to win.
    """

    def __init__(self, function: Function, graph: Memory) -> None:
        super().__init__(function, graph)
        self.lanes, self.values = graph[GraphData.LANES], Reals(graph[GraphData.VALUES].memory())
        self.marks = Narrow(graph[GraphData.MARKS].memory(), "i8")  # can reach an end
        self.gains = graph[GraphData.GAINS]

    def write(self) -> None:
        function = self.function
        with self.sweeps() as again:
            loops = function.cell(1)
            with function.when(self.graph[GraphData.SWEEPS].equals(1)):
                self._begin(loops)
            moved = function.cell(0)
            with self.members() as node:
                with function.when(self.roles[node] >= 0):
                    self._average(node, moved)
                with function.when(self.roles[node] < END):
                    self._choose(node, moved)
            with function.when(loops.value):
                function.jump_if(moved.value, again)
                self._give_up_if_at_floor()
                with function.when(self._mark_ways_out(through_ties=True)):
                    choosers = self._unmarked_choosers()
                    self._mark_all(0)
                    function.jump_if(self._dropped_stale_loops(), again)
                    give_if(
                        (self.lanes > 1) & (choosers & (choosers - 1)).differs(0),
                        Status.MAY_STAND_OFF,
                    )
            self._mark_all(1)

    def _begin(self, loops: Cell) -> None:
        function, worst = self.function, RealCell(self.function, -ENDLESS)
        loops.value = 0
        with self.members() as node, self.children(node) as (_, child):
            loops.value |= self.marks[child] ^ 1
        with function.when(loops.value):
            with (
                self.members() as node,
                self.children(node) as (_, child),
                function.when(self.marks[child]),
                function.counting(0, self.lanes) as lane,
            ):
                value = self.values[child * self.lanes + lane]
                worst.value = pick((value < worst.value) & (value > DOOMED), value, worst.value)
            below = worst.value - Reals(self.graph)[GraphData.SLACK]
            floor = pick(worst.value < -ENDLESS, below, ENDLESS)
            Reals(self.graph)[GraphData.FLOOR] = floor
            with self.members() as node:
                self._fill(node, floor)

    def _give_up_if_at_floor(self) -> None:
        """A loop whose way out is rare enough seems still before its values have moved."""
        floor = Reals(self.graph)[GraphData.FLOOR]
        with self.function.when(floor > DOOMED), self.members() as node:
            risen = abs(self.values[node * self.lanes] - floor)
            give_if(risen < _scale(floor) * _UNMOVED, Status.UNSETTLED)

    def _fill(self, node: Word, value: "Real | float") -> None:
        with self.function.counting(0, self.lanes) as lane:
            self.values[node * self.lanes + lane] = value

    def _average(self, node: Word, moved: Cell) -> None:
        role = self.roles[node]
        with self.function.counting(0, self.lanes) as lane:
            total = RealCell(self.function, pick(role.equals(TURN), -1.0, 0.0))
            with self.children(node) as (index, child):
                total.value += self.weights[role + index] * self.values[child * self.lanes + lane]
            with self.function.when(self.gains), self.children(node) as (index, _):
                total.value += self.weights[role + index] * self._gain(self.edge_at[node] + index)
            self._store(node * self.lanes + lane, total.value, moved)

    def _choose(self, node: Word, moved: Cell) -> None:
        function, lanes = self.function, self.lanes
        own = self._own_lane(node)
        first = self.edge_at[node]
        held = self._worth(first + self.choices[node], own)
        to_beat = RealCell(function, held + _scale(held) * BETTER)
        with self.children(node) as (index, _):
            value = self._worth(first + index, own)
            with function.when(value > to_beat.value):
                self.choices[node], to_beat.value = index, value + _scale(value) * BETTER
        best = first + self.choices[node]
        with function.counting(0, lanes) as lane:
            self._store(node * lanes + lane, self._worth(best, lane), moved)

    def _own_lane(self, node: Word) -> Word:
        return (self.lanes > 1).pick(self.function.constant(FIRST_SEAT) - self.roles[node], 0)

    def _worth(self, edge: Word, lane: Word) -> Real:
        worth = RealCell(self.function, self.values[self.edges[edge] * self.lanes + lane])
        with self.function.when(self.gains):
            worth.value += self._gain(edge)
        return worth.value

    def _gain(self, edge: Word) -> Real:
        return real(self.gains.memory()[edge] * self.graph[GraphData.SIGN])

    def _store(self, place: Word, value: Real, moved: Cell) -> None:
        moved.value |= abs(value - self.values[place]) > _scale(value) * _STILL
        self.values[place] = value

    def _dropped_stale_loops(self) -> Word:
        """Choices that only lead round can keep up a value that a rival has since spoiled."""
        function = self.function
        self._mark_ways_out(through_ties=False)
        dropped = function.cell(0)
        with self.members() as node:
            with function.when((self.marks[node] ^ 1) & (self.values[node * self.lanes] > DOOMED)):
                self._fill(node, ENDLESS)
                dropped.value = 1
            self.marks[node] = 0
        return dropped.value

    def _mark_ways_out(self, through_ties: bool) -> Word:
        """Marks where the choices may lead out, or all that are as good do. Is any node left?"""
        function = self.function
        function.start(again := function.label())
        spread, is_left = function.cell(0), function.cell(0)
        with self.members() as node, function.when(self.marks[node] ^ 1):
            leads_out = function.cell(0)
            with self.children(node) as (index, child):
                is_taken = (self.roles[node] >= 0) | index.equals(self.choices[node])
                leads_out.value |= is_taken & self.marks[child]
            if through_ties:
                with function.when(leads_out.value & (self.roles[node] < END) & (self.lanes > 1)):
                    own = self._own_lane(node)
                    least = self.values[node * self.lanes + own] - TIED
                    with self.children(node) as (_, child):
                        is_worse = self.values[child * self.lanes + own] < least
                        leads_out.value &= is_worse | self.marks[child]
            self.marks[node] = leads_out.value
            spread.value |= leads_out.value
            is_left.value |= leads_out.value ^ 1
        function.jump_if(spread.value & is_left.value, again)
        return is_left.value

    def _unmarked_choosers(self) -> Word:
        """A bit for each seat."""
        choosers, found = (
            Narrow(self.graph[GraphData.CHOOSERS].memory(), "i8"),
            self.function.cell(0),
        )
        with self.members() as node, self.function.when(self.marks[node] ^ 1):
            found.value |= self.function.constant(1) << choosers[node]
        return found.value >> 1

    def _mark_all(self, mark: int) -> None:
        with self.members() as node:
            self.marks[node] = mark
