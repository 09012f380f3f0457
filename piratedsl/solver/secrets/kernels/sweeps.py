"""Passes over all the positions: their order, their values, and how often play comes to each."""

from piratedsl.codegen.builder import Memory, Module, Word
from piratedsl.codegen.typed_values import (
    Narrow,
    Real,
    RealCell,
    Reals,
    forever,
    give_if,
    pick,
    real,
)
from piratedsl.solver.secrets.kernels.regret import reply_value
from piratedsl.solver.secrets.kernels.structs import (
    BOTH_SEATS,
    START,
    Data,
    Part,
    Role,
    Status,
    numbers,
    reals,
)

_NEW, _ON_PATH, _PLACED = range(3)


def write_sweeps(module: Module) -> None:
    _write_order(module)
    _write_sweep(module)
    _write_flow(module)


def _write_order(module: Module) -> None:
    """order(data, marks, path) fills `ORDER`, depth first, and gives 1 if play can go in a loop."""
    function, (data, marked, stack), _ = module.function("order", 3)
    marks, path = Narrow(marked, "i8"), Narrow(stack)  # of (position, its next edge)
    spans, depth = numbers(data, Data.SPANS), function.cell(0)
    placed, loops = function.cell(0), function.cell(0)
    path[0], path[1], marks[START] = START, spans[START * 2], _ON_PATH
    with forever(function) as onward:
        give_if(depth.value < 0, loops.value)
        position, edge = path[depth.value], path[depth.value + 1]
        with function.when(edge.equals(spans[position * 2 + 1])):
            numbers(data, Data.ORDER)[placed.value], marks[position] = position, _PLACED
            placed.value += 1
            depth.value -= 2
            function.jump(onward)
        path[depth.value + 1] = edge + 1
        target = numbers(data, Data.TARGETS)[edge]
        loops.value |= marks[target].equals(_ON_PATH)
        with function.when(marks[target].equals(_NEW) & (target > START)):
            depth.value += 2
            path[depth.value], path[depth.value + 1] = target, spans[target * 2]
            marks[target] = _ON_PATH


def _write_sweep(module: Module) -> None:
    """sweep(data, free) values every position once. Free seats, a bit each, play their best."""
    function, (data,), (free,) = module.function("sweep", 1, 1)
    values, change = reals(data, Data.VALUES), RealCell(function, 0.0)
    with function.counting(0, data[Data.POSITIONS] - START) as place:
        position = numbers(data, Data.ORDER)[place]
        role, value = numbers(data, Data.ROLES)[position], RealCell(function, 0.0)
        with function.when(role < Role.PART):
            value.value = _open_value(data, position, role, free)
        with function.when(role >= Role.PART):
            value.value = _part_value(data, role - Role.PART, free)
        moved = abs(value.value - values[position])
        change.value = pick(moved > change.value, moved, change.value)
        values[position] = value.value
    Reals(data)[Data.CHANGE] = change.value
    function.give(Status.DONE)


def _open_value(data: Memory, position: Word, role: Word, free: Word) -> Real:
    function, spans = data.function, numbers(data, Data.SPANS)
    values, targets = reals(data, Data.VALUES), numbers(data, Data.TARGETS)
    chances, value = reals(data, Data.CHANCES), RealCell(function, 0.0)
    first, end, chooses = spans[position * 2], spans[position * 2 + 1], (free >> role) & 1
    with function.when(chooses.equals(0)), function.counting(first, end) as edge:
        value.value += chances[edge] * values[targets[edge]]
    with function.when(chooses):
        best, sign = function.cell(first), pick(role, -1.0, 1.0)
        with function.counting(first + 1, end) as edge:
            gain = (values[targets[edge]] - values[targets[best.value]]) * sign
            best.value = (gain > 1e-13).pick(edge, best.value)
        value.value = values[targets[best.value]]
        with function.when(data[Data.RECORDS]), function.counting(first, end) as edge:
            chances[edge] = real(edge.equals(best.value))
    return value.value


def _part_value(data: Memory, part: Word, free: Word) -> Real:
    function, value = data.function, RealCell(data.function, 0.0)
    function.call("price", data, part)
    with function.when(free.equals(BOTH_SEATS)):
        records, data[Data.RECORDS] = data[Data.RECORDS], 0
        status = function.call("solve", data, part)
        data[Data.RECORDS] = records
        give_if(status.differs(Status.DONE), status)
        empty = numbers(data, Data.PART_ROWS)[part * len(Part) + Part.SEQUENCE]
        value.value = reals(data, Data.WORTHS)[empty]
    with function.when(free.differs(BOTH_SEATS)):
        value.value = reply_value(data, part, free >> 1, free.differs(0))
    return value.value


def _write_flow(module: Module) -> None:
    """flow(data) passes each position's `ARRIVALS` along its edges, and adds them to `VISITS`."""
    function, (data,), _ = module.function("flow", 1)
    arrivals, reach = reals(data, Data.ARRIVALS), reals(data, Data.REACH)
    spans, last = numbers(data, Data.SPANS), data[Data.POSITIONS] - START - 1
    with function.counting(0, last + 1) as place:
        position = numbers(data, Data.ORDER)[last - place]
        arrived, part = arrivals[position], numbers(data, Data.ROLES)[position] - Role.PART
        reals(data, Data.VISITS)[position] += arrived
        arrivals[position], first = 0.0, spans[position * 2]
        with function.when(part >= 0):
            for seat in (0, 1):
                function.call("spread", data, part, seat, data[Data.STRATEGY])
        with function.counting(first, spans[position * 2 + 1]) as edge:
            share = RealCell(function, arrived * reals(data, Data.CHANCES)[edge])
            with function.when(part >= 0):
                leaf = numbers(data, Data.PART_ROWS)[part * len(Part) + Part.LEAF] + edge - first
                for seat in (0, 1):
                    share.value *= reach[numbers(data, Data.LEAF_SEQUENCES)[leaf * 2 + seat]]
            arrivals[numbers(data, Data.TARGETS)[edge]] += share.value
    function.give(0)
