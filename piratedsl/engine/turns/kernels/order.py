"""Native code that turns a graph into steps, each of which needs only the values of earlier ones.

Nodes that offer the same choices, or the same chances, become one step.
"""

from piratedsl.codegen.builder import Memory, Module, Word
from piratedsl.codegen.typed_values import Narrow, Reals, forever
from piratedsl.engine.compiler.dice_code import chain, mix
from piratedsl.engine.turns.kernels.states import node_at
from piratedsl.engine.turns.kernels.structs import CHANCE, FINISHED, LEAF, GraphData, Node, Step


def step_at(graph: Memory, number: Word) -> Narrow:
    return Narrow(graph[GraphData.STEPS].memory().at(number * len(Step), "i32"))


def step_of(graph: Memory, node: Word) -> Word:
    """A node's step, and step 0 for a line of play that fails."""
    step = graph.function.cell(0)
    with graph.function.when(node >= 0):
        step.value = node_at(graph, node)[Node.STEP]
    return step.value


def write_order(module: Module, in_order: bool) -> None:
    """order(graph) searches depth first, and makes a node's step when it leaves the node."""
    _write_make_step(module, in_order)
    function, (graph,), _ = module.function("order", 1)
    edges = Narrow(graph[GraphData.EDGES].memory())
    for count in (GraphData.ORDER_COUNT, GraphData.LINK_COUNT, GraphData.LEAF_COUNT):
        graph[count] = 0
    graph[GraphData.STEP_COUNT], graph[GraphData.HAS_LOOPS] = 1, 0
    with function.counting(0, graph[GraphData.NODE_COUNT]) as start:
        current, done = function.cell(start), function.label()
        function.jump_if(node_at(graph, start)[Node.CURSOR], done)
        node_at(graph, start)[Node.PARENT], node_at(graph, start)[Node.CURSOR] = -1, 1
        with forever(function) as onward:
            node = node_at(graph, current.value)
            with function.when((cursor := node[Node.CURSOR]) > node[Node.EDGES]):
                function.call("make_step", graph, node, current.value)
                node[Node.CURSOR], current.value = FINISHED, node[Node.PARENT]
                function.branch(current.value < 0, done, onward)
            node[Node.CURSOR] = cursor + 1
            function.jump_if((number := edges[node[Node.FIRST] + cursor - 1]) < 0, onward)
            child = node_at(graph, number)
            function.jump_if(child[Node.STEP], onward)
            with function.when(child[Node.CURSOR].equals(0)):
                child[Node.PARENT], child[Node.CURSOR], current.value = current.value, 1, number
                function.jump(onward)
            with function.when(child[Node.CURSOR].differs(FINISHED)):
                child[Node.STEP], graph[GraphData.HAS_LOOPS] = _new_step(graph), 1
        function.start(done)
    function.give(0)


def _new_step(graph: Memory) -> Word:
    graph[GraphData.STEP_COUNT] = (number := graph[GraphData.STEP_COUNT]) + 1
    step_at(graph, number)[Step.MARK] = 0
    return number


def _append(graph: Memory, items: GraphData, count: GraphData, item: Word) -> Word:
    Narrow(graph[items].memory())[place := graph[count]] = item
    graph[count] = place + 1
    return place


def _write_make_step(module: Module, in_order: bool) -> None:
    function, (graph, node), (number,) = module.function("make_step", 2, 1, inline=True)
    role, first = node[Node.ROLE], graph[GraphData.LINK_COUNT]
    with function.when(node[Node.EDGES].equals(0)):
        node[Node.STEP] = _new_step(graph)
        leaf = step_at(graph, node[Node.STEP])
        leaf[Step.ROLE], leaf[Step.FIRST] = LEAF, number
        leaf[Step.LINKS] = _append(graph, GraphData.LEAVES, GraphData.LEAF_COUNT, number)
        function.give(0)
    end = _write_links(graph, node, first)
    with function.when(node[Node.STEP].equals(0)):  # else a loop has given it a step already
        with function.when((end - first).equals(1)):
            node[Node.STEP] = Narrow(graph[GraphData.LINKS].memory())[first]
            function.give(0)
        with function.when(graph[GraphData.ALIKE_MASK]):
            _give_if_alike(graph, node, first, end, in_order)
        node[Node.STEP] = _new_step(graph)
    step = step_at(graph, node[Node.STEP])
    step[Step.ROLE], step[Step.FIRST], step[Step.LINKS] = role, first, end - first
    graph[GraphData.LINK_COUNT] = end
    _append(graph, GraphData.ORDER, GraphData.ORDER_COUNT, node[Node.STEP])
    function.give(0)


def _write_links(graph: Memory, node: Memory, first: Word) -> Word:
    """One link for each step that the edges lead to. A step's mark is the place of its link."""
    function, edges = graph.function, Narrow(graph[GraphData.EDGES].memory())
    links, weights = Narrow(graph[GraphData.LINKS].memory()), graph[GraphData.WEIGHTS].memory()
    end, is_chance = function.cell(first), node[Node.ROLE].equals(CHANCE)
    with function.counting(0, node[Node.EDGES]) as edge:
        target = step_of(graph, edges[node[Node.FIRST] + edge])
        step, linked = step_at(graph, target), function.label()
        with function.when((step[Step.MARK] - first).below(end.value - first)):
            function.jump_if(links[step[Step.MARK]].equals(target), linked)
        links[end.value], weights[end.value], step[Step.MARK] = target, 0, end.value
        end.value += 1
        function.start(linked)
        with function.when(is_chance):
            Reals(weights)[step[Step.MARK]] += Reals(node[Node.WEIGHTS].memory())[edge]
    return end.value


def _give_if_alike(graph: Memory, node: Memory, first: Word, end: Word, in_order: bool) -> None:
    """Steps are taken to be alike if 64-bit hashes of their links are, `in_order` or in any."""
    function, links = graph.function, Narrow(graph[GraphData.LINKS].memory())
    hashed = function.cell(mix(node[Node.ROLE] + 2**32))
    with function.counting(first, end) as link:
        if in_order:
            hashed.value = mix(hashed.value)
        hashed.value += mix(chain(mix(links[link] + 1), graph[GraphData.WEIGHTS].memory()[link]))
    place, absent = function.cell(hashed.value), function.label()
    with forever(function):
        entry = graph[GraphData.ALIKE].memory().at((place.value & graph[GraphData.ALIKE_MASK]) * 2)
        with function.when(entry[1].equals(0)):
            entry[0], entry[1] = hashed.value, graph[GraphData.STEP_COUNT]
            function.jump(absent)
        with function.when(entry[0].equals(hashed.value)):
            node[Node.STEP] = entry[1]
            function.give(0)
        place.value += 1
    function.start(absent)
