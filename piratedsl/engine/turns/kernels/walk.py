"""Native code that plays an evaluated turn by following its steps, with no help from the engine."""

from piratedsl.codegen.builder import Memory, Module, Word
from piratedsl.codegen.typed_values import Narrow, RealCell, Reals, real
from piratedsl.codegen.vectors import Lanes
from piratedsl.engine.compiler.dice_code import mix
from piratedsl.engine.dice_streams import GOLDEN
from piratedsl.engine.turns.kernels.order import step_at
from piratedsl.engine.turns.kernels.states import States, node_at
from piratedsl.engine.turns.kernels.structs import CHANCE, LEAF, GraphData, Node, Status, Step, Turn
from piratedsl.engine.turns.kernels.values import best_link
from piratedsl.ir import limits

CERTAIN = 1 << 16  # the chance of a random choice is given out of this


def write_walk(module: Module, states: States, lanes: Lanes, changed: list[int]) -> None:
    """walk(turn, chance of a random choice) -> a Status. It moves the position to where it ends."""
    _write_descend(module, lanes)
    function, (turn,), (noise,) = module.function("walk", 1, 1)
    position, number = turn[Turn.POSITION].memory(), function.cell(turn[Turn.ROOT_STEP])
    with function.when(turn[Turn.DICE_PART]):
        graph = turn[Turn.DICE_PART].memory()
        with function.when(
            (leaf := function.call("descend", turn, graph, number.value, noise)) <= 0
        ):
            function.give(Status.ENDLESS)
        step = step_at(graph, leaf)
        is_cut = node_at(graph, step[Step.FIRST])[Node.ROLE].differs(LEAF)
        with function.when(is_cut & leaf.differs(number.value)):
            state, context = states.of_node(graph, step[Step.FIRST]), turn[Turn.CONTEXT].memory()
            mask = states.masks(function, "changed", changed, states.seat(state))
            states.set(position, lambda chunk: chunk(state) & chunk(mask) | chunk(context))
            function.give(Status.AT_CUT)
        number.value = step[Step.LINKS]
    tail = turn[Turn.TAIL].memory()
    with function.when((leaf := function.call("descend", turn, tail, number.value, noise)) <= 0):
        function.give(Status.ENDLESS)
    states.copy(position, states.of_node(tail, step_at(tail, leaf)[Step.FIRST]))
    function.give(Status.DONE)


def _random(turn: Memory) -> Word:
    turn[Turn.RANDOM] += GOLDEN
    return mix(turn[Turn.RANDOM])


def _write_descend(module: Module, lanes: Lanes) -> None:
    """descend(turn, graph, step, chance) -> a leaf's step, or 0 if play fails or never ends."""
    function, (turn, graph), (start, noise) = module.function("descend", 2, 2)
    links, weights = (
        Narrow(graph[GraphData.LINKS].memory()),
        Reals(graph[GraphData.WEIGHTS].memory()),
    )
    values, number = Reals(graph[GraphData.VALUES].memory()), function.cell(start)
    with function.counting(0, limits.STEPS):
        step, moved = step_at(graph, number.value), function.label()
        with function.when(number.value.equals(0) | step[Step.ROLE].equals(LEAF)):
            reached = lanes.load(graph[GraphData.VALUES].memory(), number.value * lanes.width)
            reached.store(turn[Turn.REACHED].memory())
            function.give(number.value)
        first, count = step[Step.FIRST], step[Step.LINKS]
        with function.when(step[Step.ROLE].equals(CHANCE)):
            left = RealCell(function, real(_random(turn) >> 11) * 2.0**-53)
            with function.counting(first, first + count) as link:
                number.value, left.value = links[link], left.value - weights[link]
                function.jump_if(left.value < 0.0, moved)
            function.jump(moved)
        with function.when(_random(turn).high_product(CERTAIN) < noise):
            number.value = links[first + _random(turn).high_product(count)]
            function.jump_if(values[number.value * lanes.width] > -1e300, moved)
        number.value = best_link(graph, step, lanes)
        function.start(moved)
    function.give(0)
