"""Strongly connected components, by Tarjan's algorithm without recursion.

A node joins the stack when it is finished and not when it is met (as in Pearce, 2016), so that
inside a component too most edges point at earlier nodes, and a sweep carries values far.
"""

from collections.abc import Callable
from typing import TypeAlias

from piratedsl.codegen.builder import Memory, Module, Operand, Word
from piratedsl.codegen.typed_values import Narrow, forever, give_if
from piratedsl.solver.kernels.structs import GraphData

FRAME = 4  # a node, the edges seen, its number in the search, and the stack's height before it
_PLACED = 2**31 - 1
Edges: TypeAlias = tuple[Word, Callable[[Word], Word]]  # how many, and where each leads


def _listed(graph: Memory, node: Word) -> Edges:
    edge_at = graph[GraphData.EDGE_AT].memory()
    edges = Narrow(graph[GraphData.EDGES].memory().at(edge_at[node], "i32"))
    return edge_at[node + 1] - edge_at[node], edges.__getitem__


def write_components(module: Module, edges_of: Callable[[Memory, Word], Edges] = _listed) -> None:
    """components(graph, order, bounds, zeroed lows, stack, frames) -> how many.

    Node 0 leads to all the others.
    """
    function, (graph, *arrays), _ = module.function("components", 6)
    order, bounds, lows, stack, frames = map(Narrow, arrays)
    top, met, height, found = (function.cell(start) for start in (-FRAME, 0, 0, 0))

    def enter(node: Operand) -> None:
        top.value += FRAME
        met.value += 1
        lows[node] = met.value
        for offset, value in enumerate((node, 0, met.value, height.value)):
            frames[top.value + offset] = value

    bounds[0] = 0
    enter(0)
    with forever(function) as resume:
        give_if((frame := top.value) < 0, found.value)
        count, follower = edges_of(graph, node := frames[frame])
        with function.counting(frames[frame + 1], count) as edge:
            with function.when((low := lows[child := follower(edge)]).equals(0)):
                frames[frame + 1] = edge
                enter(child)
                function.jump(resume)
            with function.when(low < lows[node]):
                lows[node] = low
        stack[height.value] = node
        height.value += 1
        top.value -= FRAME
        with function.when(lows[node].equals(frames[frame + 2])):
            shift = bounds[found.value] - (bottom := frames[frame + 3])
            with function.counting(bottom, height.value) as position:
                order[position + shift], lows[stack[position]] = stack[position], _PLACED
            found.value += 1
            bounds[found.value], height.value = height.value + shift, bottom
