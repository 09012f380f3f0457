"""What a formula is made of, and the limit on the work spent on one."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from attrs import define, frozen

from piratedsl.diagnostics import GameError
from piratedsl.ir.code import Variable

Cell: TypeAlias = tuple[Variable, int]  # one value of the state
Row: TypeAlias = tuple[int, ...]  # what a face gives, by how many dice show it
Rows: TypeAlias = tuple[tuple[int, Row], ...]  # by face
COMBINE: dict[str, Callable[[Any, Any], Any]] = {"add": operator.add, "max": max, "min": min}


class TooMuchWork(Exception):
    pass


@define
class Work:
    """Counts steps, of which one is about a product and a sum of two counts."""

    left: float

    def spend(self, steps: float, ahead: float = 0) -> None:
        """`ahead` is what is sure to follow, so that a hopeless case is given up early."""
        self.left -= steps
        if self.left < ahead:
            raise TooMuchWork


@frozen
class Failure:
    """The value of what stops the game. With no error, it marks throws that are not counted."""

    error: Callable[[], GameError] | None


@frozen
class Shape:
    """What is known of a hand: the most dice that show each face, and how many it has in all."""

    most: Mapping[int, int]
    fewest: int
    largest: int

    @property
    def handfuls(self) -> int:
        faces = len(self.most) + (self.fewest < self.largest)
        return math.comb(self.largest + faces - 1, self.largest) if faces else 1


@define(eq=False)
class Node:
    """One value of a formula. Equal nodes are the same object.

    | `op`      | `args`        | `data`                                         |
    | "const"   |               | its value                                      |
    | "source"  |               | the sides of some dice, as a bag               |
    | "pool"    | source, count |                                                |
    | "reading" | a hand        | a key of COMBINE, and the `Rows` that it joins |
    | "call"    | any           | a function of their values                     |

    Any other is "if", "is", "failed" or an operation of ir/evaluate.py. A *hand* is a node with a
    `shape`: dice whose count of each face follows from those of some pools, face after face.
    """

    op: str
    args: tuple["Node", ...]
    data: Any
    sources: int = 0  # a bit for each that it depends on
    low: float = -math.inf
    high: float = math.inf
    spread: float = 1  # at most how many values it has
    may_fail: bool = False
    shape: Shape | None = None
    of_count: "Node | None" = None  # the count of one face, if it depends on nothing else
    depth: int = 0

    @property
    def is_leaf(self) -> bool:
        """Whether its values come from counting throws."""
        return self.op == "reading" or self.shape is not None


def below(roots: list[Node], is_end: Callable[[Node], bool] = lambda _: False) -> Iterator[Node]:
    """Each node that is no constant, after all that it is made of. An end is not looked into."""
    found, waiting = dict[Node, None](), roots[::-1]
    while waiting:
        if (node := waiting.pop()).sources and node not in found:
            found[node] = None
            if not is_end(node):
                waiting += node.args
    return iter(sorted(found, key=operator.attrgetter("depth")))
