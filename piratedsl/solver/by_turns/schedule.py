"""The order in which the positions between turns get their values.

Positions at one level do not depend on one another, unless they are in the same loop. So a level
is cut into parts for the cores, and a part is sorted by template, which fills the vector lanes.
"""

from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from piratedsl.solver.by_turns.kernels.loader import linker
from piratedsl.solver.by_turns.kernels.structs import NO_TEMPLATE, Entry, Template
from piratedsl.solver.by_turns.search import Search
from piratedsl.solver.by_turns.stores import runs
from piratedsl.solver.kernels.components import FRAME

Numbers: TypeAlias = NDArray[np.int32]
_PARTS_OF_A_LEVEL, _SMALLEST_PART, _LARGEST_PART = 32, 1024, 4096  # a loop is never cut


class Schedule:
    """`levels` has the parts of each level, lowest first. A part is a list of components.

    A component is a loop, or a position that is in none. `loop_of` has -1 for the latter.
    """

    def __init__(self, search: Search) -> None:
        self._search, templates, count = search, search.templates, len(search.positions)
        fields = (templates.field(slice(None), f) for f in (Template.DICE_PART, Template.SEAT))
        templates.code[templates.places + Template.RANK] = np.lexsort([*fields]).argsort()
        self._order, bounds, *scratch = (
            np.zeros(count * words + 1, np.int32) for words in (1, 1, 1, 1, FRAME)
        )
        arrays = (array.ctypes.data for array in (self._order, bounds, *scratch))
        components = linker("components", 6)(search.tables.address, *arrays)
        del scratch
        self._bounds, keys = bounds[: components + 1], np.zeros(components, np.int64)
        self.loop_of, levels = np.zeros(count, np.int32), np.zeros(count, np.int32)
        search.tables.set(LOOP_OF=self.loop_of)
        arrays = (array.ctypes.data for array in (self._order, bounds, levels, keys))
        linker("levels", 6)(search.tables.address, *arrays, components)
        ordered = keys.argsort(kind="stable").astype(np.int32)
        cuts = np.flatnonzero(np.diff(keys[ordered] >> 32)) + 1
        self.levels = [
            self._parts(level) for level in np.split(ordered, cuts) if self._plays(level)
        ]

    @property
    def components(self) -> int:
        return len(self._bounds) - 1

    def members(self, part: Numbers) -> Numbers:
        starts = self._bounds[part].astype(np.int64)
        members = self._order[runs(starts, self._bounds[part + 1] - starts)]
        places = self._search.entries[members, Entry.TEMPLATE]
        ranks: Numbers = self._search.templates.code[places + Template.RANK]
        return np.take(members, ranks.argsort(kind="stable"))

    def _plays(self, level: Numbers) -> bool:
        """The ends of the game have a level to themselves."""
        first = self._order[self._bounds[level[0]]]
        return bool(self._search.entries[first, Entry.TEMPLATE] != NO_TEMPLATE)

    def _parts(self, level: Numbers) -> list[Numbers]:
        ends = (self._bounds[level + 1] - self._bounds[level]).cumsum()
        size = np.clip(ends[-1] // _PARTS_OF_A_LEVEL, _SMALLEST_PART, _LARGEST_PART)
        cuts = np.unique(np.searchsorted(ends, np.arange(0, ends[-1], size), side="right"))
        return [level[first:end] for first, end in pairwise([*cuts, len(level)])]
