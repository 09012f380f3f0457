"""Splits a formula into parts that have no dice in common."""

import math
from itertools import count
from typing import TypeAlias

from piratedsl.dice_pools.counting import pools_of
from piratedsl.dice_pools.nodes import Node, below

Part: TypeAlias = tuple[Node, ...]  # one self-contained value, or leaves that share dice


def independent_parts(root: Node) -> list[Part]:
    """Given the values of their nodes, the root follows."""
    if root.is_leaf or root.op == "pool":
        return [(root,)]
    alone = _self_contained(root)

    def is_end(node: Node) -> bool:
        return node is not root and (node.is_leaf or node.op == "pool" or node in alone)

    groups: dict[int, list[Node]] = {}
    for node in filter(is_end, below([root], is_end)):
        overlapping = [sources for sources in groups if sources & node.sources]
        members = [member for sources in overlapping for member in groups.pop(sources)]
        groups[node.sources | sum(overlapping)] = [*members, node]
    return [tuple(members) for members in groups.values()]


def rows_in(parts: list[Part]) -> float:
    """At most how many values the parts have together."""
    return math.prod(map(rows_of, parts))


def rows_of(part: Part) -> float:
    spread = _product([node.spread for node in part])
    if len(part) == 1 or not all(node.is_leaf for node in part):
        return spread
    hands = {node if node.shape else node.args[0] for node in part}
    return min(spread, *(_product([n.spread for n in ns]) for ns in (hands, pools_of(part))))


def _product(numbers: list[float]) -> float:
    return math.prod(float(n if n < 1e100 else math.inf) for n in numbers)


def _self_contained(root: Node) -> set[Node]:
    """The values whose dice reach the root through them alone.

    A walk meets all that lies below such a node between entering it and leaving it. The method is
    Dutuit and Rauzy's, for the modules of a fault tree.
    """
    first, last, left, clock = dict[Node, int](), dict[Node, int](), dict[Node, int](), count()

    def walk(node: Node) -> None:
        if node not in first:
            first[node] = next(clock)
            for arg in node.args:
                if arg.sources:
                    walk(arg)
            left[node] = next(clock)
        last[node] = next(clock)

    walk(root)
    spans, found = dict[Node, tuple[int, int]](), set[Node]()
    for node in left:
        inner = [spans[arg] for arg in node.args if arg.sources]
        early = min((low for low, _ in inner), default=first[node])
        late = max((high for _, high in inner), default=left[node])
        if first[node] <= early and late <= left[node]:
            found.add(node)
        spans[node] = min(early, first[node]), max(late, last[node])
    return found
