"""Gives the positions between turns their values, from the end of the game backwards.

Positions at one level do not depend on one another, unless they are in the same loop. So a level
is cut into parts for the cores, and a part is sorted by template, which fills the vector lanes.
"""

from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import pairwise
from threading import Event, local

import numpy as np
from numpy.typing import NDArray

from piratedsl.codegen.structs import Struct
from piratedsl.output.progress import OnProgress
from piratedsl.solver import limits, objectives
from piratedsl.solver.by_turns.kernels.loader import linker, sweeper
from piratedsl.solver.by_turns.kernels.structs import LANES, NO_TEMPLATE, Template
from piratedsl.solver.by_turns.outline import NeedsGraph
from piratedsl.solver.by_turns.search import Search
from piratedsl.solver.graph.positions import Floats
from piratedsl.solver.kernels.components import FRAME
from piratedsl.solver.kernels.loader import run
from piratedsl.solver.kernels.structs import GraphData

Members = NDArray[np.int32]
_PART = 256  # positions, or more where a loop goes on
_ESCAPE_SWEEPS = 200


class Sweeps:
    def __init__(self, search: Search, threads: Executor) -> None:
        self._search, self._threads, self._game = search, threads, (game := search.outline.game)
        self._count, self._channels = len(search.positions), game.seats if game.seats > 2 else 1
        self._sweep, self._own, self._stopped = sweeper(self._channels), local(), Event()
        self._loop_of = np.zeros(self._count, np.int32)
        costs = np.zeros(len(game.program))
        costs[game.landmarks.turn_start] = objectives.costs_turns(game)
        search.tables.set(LOOP_OF=self._loop_of, TURN_COST=costs)
        self._levels = self._schedule()

    def values(self, report: OnProgress) -> Floats:
        """By position and seat."""
        game, positions, tables = self._game, self._search.positions, self._search.tables
        try:
            if (self._loop_of >= 0).any():
                self._check_loops()
            values = np.zeros((self._count, self._channels))
            ends = np.flatnonzero(self._search.template_of[: self._count] == NO_TEMPLATE)
            results = positions.states(ends)[:, objectives.RESULT_WORD]
            values[ends], done = objectives.payoffs(game, results)[:, : self._channels], len(ends)
            tables.set(VALUES=values, MOVED_IN=np.zeros(self._count, np.int32))
            for parts in self._levels:
                for count in self._each(parts, escaping=False):
                    report(done := done + count, self._count)
        finally:
            self._stopped.set()
        return np.column_stack([values, 1 - values]) if game.seats == 2 else values

    def _check_loops(self) -> None:
        """Sweeps find the one true value of a loop only if no play can stay in it for ever.

        So each must have a fair chance to end even when all players try to keep it going. Where
        turns are what counts, staying is endlessly bad, and needs no check.
        """
        if self._game.seats > 2:
            raise NeedsGraph("its loops may have several equilibria")
        if not objectives.costs_turns(self._game):
            chances = np.ones(self._count)
            self._search.tables.set(VALUES=chances, MOVED_IN=np.zeros(self._count, np.int32))
            for parts in self._levels:
                members = np.concatenate(looping := [p[self._loop_of[p] >= 0] for p in parts])
                chances[members] = 0
                list(self._each(looping, escaping=True))
                chances[members] = 1

    def _each(self, parts: list[Members], escaping: bool) -> Iterator[int]:
        mapped = self._threads.map if len(parts) > 1 else map
        return mapped(self._settle, parts, [escaping] * len(parts))

    def _settle(self, part: Members, escaping: bool) -> int:
        if not hasattr(self._own, "scratch"):
            words = (self._search.templates.most_steps + 1) * self._channels * LANES
            self._own.scratch = scratch = np.zeros(2 * words + LANES)
            first = -(-scratch.ctypes.data // 64) * 64  # so that no vector straddles a cache line
            self._own.addresses = first, first + 8 * words
        members, left = part.copy(), len(part)
        arrays = self._search.tables.address, members.ctypes.data, *self._own.addresses
        for number in range(1, _ESCAPE_SWEEPS if escaping else limits.TURN_SWEEPS):
            if self._stopped.is_set() or not (left := self._sweep(*arrays, left, number, escaping)):
                return len(part)
        raise NeedsGraph("players can keep it going for ever" if escaping else "it settles slowly")

    def _schedule(self) -> list[list[Members]]:
        """The parts of each level, lowest first."""
        search, levels = self._search, self._find_levels()
        members = np.flatnonzero(search.template_of[: self._count] != NO_TEMPLATE)
        places, ranks = np.unique(search.template_of[members], return_inverse=True)
        dice_parts, seats = (
            search.templates.code[places + field]
            for field in (Template.DICE_PART, Template.FIRST_SEAT)
        )
        ranks = np.lexsort((seats, dice_parts)).argsort()[ranks]
        # A loop stays in one part, which is that of the last of its members.
        loops, keys = self._loop_of[members], ranks * self._count + members
        last = np.zeros(self._count + 1, np.int64)
        np.maximum.at(last, loops, keys)
        keys = np.where(loops < 0, keys, last[loops])
        order = np.lexsort((keys, levels[members]))
        members, ranks, keys = members[order].astype(np.int32), ranks[order], keys[order]
        found = []
        for first, end in pairwise(
            [0, *np.flatnonzero(np.diff(levels[members])) + 1, len(members)]
        ):
            cuts = np.searchsorted(keys[first:end], keys[first:end:_PART]) + first
            parts = (slice(*pair) for pair in pairwise([*np.unique(cuts), end]))
            found.append([members[p][ranks[p].argsort(kind="stable")] for p in parts])
        return found

    def _find_levels(self) -> Members:
        search, levels = self._search, np.zeros(self._count, np.int32)
        order, bounds, *scratch = (
            np.zeros(self._count * words + 1, np.int32) for words in (1, 1, 1, 1, FRAME)
        )
        graph = Struct(
            GraphData, EDGES=search.edges, EDGE_AT=search.edge_at, ORDER=order, BOUNDS=bounds
        )
        count = run("components", graph, *scratch)
        arrays = (array.ctypes.data for array in (order, bounds, levels))
        linker("levels", 5)(search.tables.address, *arrays, count)
        return levels
