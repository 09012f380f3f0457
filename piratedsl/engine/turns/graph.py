"""The memory of one graph of the turn evaluator."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piratedsl.codegen.structs import Struct
from piratedsl.engine.turns.kernels.structs import FIRST_INDEX_SIZE, LEAF, GraphData, Node, Step

_EDGES_FOR_A_NODE, _FOLLOWERS_FOR_A_NODE = 8, 6
_LENGTHS = {  # of the arrays that an ordered graph needs
    **dict.fromkeys(("NODES", "STATES"), GraphData.NODE_COUNT),
    **dict.fromkeys(("STEPS", "VALUES"), GraphData.STEP_COUNT),
    **dict.fromkeys(("LINKS", "WEIGHTS"), GraphData.LINK_COUNT),
    "INDEX": GraphData.INDEX_MASK,
    "ORDER": GraphData.ORDER_COUNT,
    "LEAVES": GraphData.LEAF_COUNT,
}


class TurnGraph(Struct):
    """Room for so many nodes. Native code fills it in, as `GraphData` describes."""

    def __init__(self, room: int, words: int, lanes: int) -> None:
        self.room, self._lanes = room, lanes
        nodes = 2 * room + 2  # each node at a cut may lead to one more
        edges = room * _EDGES_FOR_A_NODE + nodes
        self.arrays: dict[str, NDArray[Any]] = {
            "NODES": np.zeros((nodes, len(Node)), np.int64),
            "STATES": np.zeros((nodes, words), np.int64),
            "INDEX": np.zeros(max(FIRST_INDEX_SIZE, 4 * nodes), np.int32),
            "EDGES": np.zeros(edges, np.int32),
            "STEPS": np.zeros((nodes + 1, len(Step)), np.int32),
            "ORDER": np.zeros(nodes, np.int32),
            "LINKS": np.zeros(edges, np.int32),
            "WEIGHTS": np.zeros(edges),
            "LEAVES": np.zeros(nodes, np.int32),
            "VALUES": np.zeros((nodes + 1, lanes)),
        }
        super().__init__(GraphData, NODE_ROOM=room, EDGE_ROOM=edges - nodes, **self.arrays)

    @property
    def is_cut(self) -> bool:
        return bool(self.words[GraphData.IS_CUT])

    @property
    def is_full(self) -> bool:
        return bool(self.words[GraphData.IS_FULL])

    @property
    def size(self) -> int:
        return self.words[GraphData.NODE_COUNT]

    @property
    def bytes(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())

    def leaf_states(self) -> NDArray[np.int64]:
        leaves = self.arrays["LEAVES"][: self.words[GraphData.LEAF_COUNT]]
        states: NDArray[np.int64] = self.arrays["STATES"][leaves]
        return states

    def merge_leaves(self, labels_of: Callable[[list[list[int]]], list[Hashable] | None]) -> None:
        """Makes each leaf lead to the first with its label. It comes before the ordering."""
        nodes, edges = self.arrays["NODES"], self.arrays["EDGES"]
        leaves = np.flatnonzero(nodes[: self.size, Node.ROLE] == LEAF).tolist()
        labels, first = labels_of(self.arrays["STATES"][leaves].tolist()), dict[Hashable, int]()
        for leaf, label in zip(leaves, labels or (), strict=False):
            if first.setdefault(label, leaf) != leaf:
                edges[edge := self.words[GraphData.EDGE_COUNT]] = first[label]
                nodes[leaf, [Node.ROLE, Node.FIRST, Node.EDGES]] = 0, edge, 1
                self.words[GraphData.EDGE_COUNT] += 1

    def prepare_to_merge(self) -> None:
        """Makes the next ordering merge the nodes that are alike."""
        size = 1 << (2 * self.size).bit_length()
        self.set(ALIKE=np.zeros(2 * size, np.int64), ALIKE_MASK=size - 1)

    def forget_marks(self) -> None:
        self.arrays["STEPS"][: self.words[GraphData.STEP_COUNT], Step.MARK] = 0
        self.set(MARK=0, LAST_MARK=0)

    def twin(self, *copied: str) -> tuple[Struct, int]:
        """One with its own copy of what is in use of some arrays, and the bytes of those."""
        twin, arrays = Struct(GraphData), self._in_use(copied)
        twin.words[:] = self.words
        twin.set(**arrays)
        return twin, sum(array.nbytes for array in arrays.values())

    def trimmed(self) -> "TurnGraph":
        """A copy of an ordered graph that takes no more memory than it needs."""
        copy, room = TurnGraph(0, 0, self._lanes), _FOLLOWERS_FOR_A_NODE * self.size
        copy.words[:] = self.words
        copy.arrays = self._in_use(_LENGTHS) | {"FOLLOWERS": np.zeros(room + 1, np.int32)}
        copy.set(**copy.arrays, FOLLOWER_ROOM=room)
        return copy

    def _in_use(self, names: Iterable[str]) -> dict[str, NDArray[Any]]:
        words = self.words
        return {name: self.arrays[name][: words[_LENGTHS[name]] + 1].copy() for name in names}
