"""Native code for the backward pass. A value has a lane for each seat to choose by."""

import math

from piratedsl.codegen.builder import Memory, Module, Word
from piratedsl.codegen.typed_values import Narrow, RealCell, Reals, give_if, pick
from piratedsl.codegen.vectors import Lanes, Vector, VectorCell
from piratedsl.engine.turns.kernels.order import step_at
from piratedsl.engine.turns.kernels.states import node_at
from piratedsl.engine.turns.kernels.structs import CHANCE, GraphData, Node, Step, Turn

# In a graph with loops each choice costs this share of its value, so that the shorter of two
# equal ways wins, and nobody goes round for ever.
_COST_OF_A_CHOICE = 1e-11
_SETTLED, _MOST_SWEEPS = 1e-14, 20_000


def lanes_for(seats: int) -> Lanes:
    return Lanes("double", 1 << (seats - 1).bit_length())


def best_link(graph: Memory, step: Narrow, lanes: Lanes) -> Word:
    """The step that a decision's player chooses: the first of the best."""
    function, links = graph.function, Narrow(graph[GraphData.LINKS].memory())
    seat, first = step[Step.ROLE] + graph[GraphData.FIRST_SEAT], step[Step.FIRST]
    own = Reals(graph[GraphData.VALUES].memory().at(seat))
    chosen = function.cell(links[first])
    best = RealCell(function, own[chosen.value * lanes.width])
    with function.counting(first + 1, first + step[Step.LINKS]) as link:
        value = own[(target := links[link]) * lanes.width]
        is_better = value > best.value
        chosen.value = is_better.pick(target, chosen.value)
        best.value = pick(is_better, value, best.value)
    return chosen.value


def write_back_up(module: Module, lanes: Lanes) -> None:
    """back_up(turn) gives every step within reach its value, from the worths of the exits."""
    _write_sweeps(module, lanes)
    function, (turn,), _ = module.function("back_up", 1)
    tail, width = turn[Turn.TAIL].memory(), lanes.width
    values = tail[GraphData.VALUES].memory()
    with function.counting(0, tail[GraphData.LEAF_COUNT]) as exit:
        step = node_at(tail, Narrow(tail[GraphData.LEAVES].memory())[exit])[Node.STEP]
        lanes.load(turn[Turn.WORTHS].memory(), exit * width).store(values, step * width)
    function.call("sweeps", tail, turn)
    top = function.cell(values.address())
    with function.when(turn[Turn.DICE_PART]):
        graph = turn[Turn.DICE_PART].memory()
        top.value = graph[GraphData.VALUES]
        with function.counting(0, turn[Turn.SEED_COUNT]) as seed:
            step = Narrow(turn[Turn.SEEDS].memory())[seed]
            onward = step_at(graph, step)[Step.LINKS]
            lanes.load(values, onward * width).store(top.value.memory(), step * width)
        function.call("sweeps", graph, turn)
    root = lanes.load(top.value.memory(), turn[Turn.ROOT_STEP] * width)
    root.store(turn[Turn.ROOT_VALUES].memory())
    function.give(0)


def _write_sweeps(module: Module, lanes: Lanes) -> None:
    """sweeps(graph, turn): one pass, or with loops as many as their values need to settle."""
    function, (graph, turn), _ = module.function("sweeps", 2)
    values, width = graph[GraphData.VALUES].memory(), lanes.width
    order, count = Narrow(graph[GraphData.ORDER].memory()), graph[GraphData.ORDER_COUNT]
    mark = graph[GraphData.MARK]
    lanes.constant(function, -math.inf).store(values)
    with function.when(graph[GraphData.HAS_LOOPS].equals(0)):
        with function.counting(0, count) as place:
            step = step_at(graph, number := order[place])
            with function.when(step[Step.MARK] >= mark):
                _value(graph, step, lanes).store(values, number * width)
        function.give(0)

    worst = VectorCell(lanes.constant(function, 1e300))  # what going round for ever is worth
    with function.counting(0, turn[Turn.TAIL].memory()[GraphData.LEAF_COUNT]) as exit:
        worst.value = worst.value.smaller(lanes.load(turn[Turn.WORTHS].memory(), exit * width))
    with function.counting(0, count) as place:
        worst.value.store(values, order[place] * width)
    with function.counting(0, _MOST_SWEEPS):
        excess = VectorCell(lanes.constant(function, 0))
        with function.counting(0, count) as place:
            step = step_at(graph, number := order[place])
            with function.when(step[Step.MARK] >= mark):
                value = VectorCell(_value(graph, step, lanes))
                scale = abs(value.value) + 1
                with function.when(step[Step.ROLE].differs(CHANCE)):
                    value.value -= scale * _COST_OF_A_CHOICE
                change = abs(value.value - lanes.load(values, number * width))
                excess.value = (change - scale * _SETTLED).larger(excess.value)
                value.value.store(values, number * width)
        give_if((excess.value.largest() > 0.0).equals(0), 0)
    function.give(0)


def _value(graph: Memory, step: Narrow, lanes: Lanes) -> Vector:
    function, values = graph.function, graph[GraphData.VALUES].memory()
    value, done = VectorCell(lanes.constant(function, 0)), function.label()
    with function.when(step[Step.ROLE].equals(CHANCE)):
        links, weights = Narrow(graph[GraphData.LINKS].memory()), graph[GraphData.WEIGHTS].memory()
        with function.counting(step[Step.FIRST], step[Step.FIRST] + step[Step.LINKS]) as link:
            child = lanes.load(values, links[link] * lanes.width)
            value.value = child.times_plus(lanes.load_one(weights, link), value.value)
        function.jump(done)
    value.value = lanes.load(values, best_link(graph, step, lanes) * lanes.width)
    function.start(done)
    return value.value
