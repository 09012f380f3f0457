"""The memory of one graph of the turn evaluator."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piratedsl.codegen.structs import Struct
from piratedsl.engine.turns.kernels.structs import FIRST_INDEX_SIZE, LEAF, GraphData, Node, Step

_EDGES_FOR_A_NODE = 8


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

    def trimmed(self) -> "TurnGraph":
        """A copy of an ordered graph that takes no more memory than it needs."""
        words = self.words
        steps, links = words[GraphData.STEP_COUNT], words[GraphData.LINK_COUNT]
        lengths = {
            "NODES": self.size,
            "STATES": self.size,
            "INDEX": words[GraphData.INDEX_MASK] + 1,
            "STEPS": steps,
            "VALUES": steps,
            "LINKS": links,
            "WEIGHTS": links,
            "ORDER": words[GraphData.ORDER_COUNT],
            "LEAVES": words[GraphData.LEAF_COUNT],
        }
        copy = TurnGraph(0, 0, self._lanes)
        copy.words[:] = words
        copy.arrays = {name: self.arrays[name][:length].copy() for name, length in lengths.items()}
        copy.set(**copy.arrays)
        return copy
