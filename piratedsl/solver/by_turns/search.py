"""Finds the positions between turns, each with its template and an edge for each of its exits."""

from concurrent.futures import Executor
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from piratedsl.codegen.structs import Struct
from piratedsl.engine.turns.exact import Failure
from piratedsl.engine.turns.graph import TurnGraph
from piratedsl.engine.turns.kernels.states import padded_words
from piratedsl.engine.turns.kernels.structs import GraphData, Place
from piratedsl.solver import limits, objectives
from piratedsl.solver.by_turns.kernels.loader import linker
from piratedsl.solver.by_turns.kernels.structs import (
    NO_DICE_PART,
    NO_TEMPLATE,
    Pass,
    Tables,
    Template,
)
from piratedsl.solver.by_turns.outline import NeedsGraph, Outline
from piratedsl.solver.effort import Effort
from piratedsl.solver.graph.positions import Integers, Positions, grown, slots_for
from piratedsl.solver.kernels.loader import address_of_kernel
from piratedsl.solver.kernels.structs import Store
from piratedsl.solver.search.size_estimate import fewest_positions, runaway_hint

_BATCH_WORDS, _MOST_NEW_TEMPLATES, _BATCH_EDGES = 200_000, 1024, 100_000
_GROWTH, _MOST_WORDS = 1.2, 2**31 - 2
_POSITION_BYTES = 90  # in the graph and in the passes over it, besides its key, slot and values
_SIZED_UP_AT = 30_000_000  # bytes
_TEMPLATE_TRIAL, _FEWEST_MOVES = 20_000, 300  # a template takes about as long as so many moves


class Templates:
    """The turns that have been unfolded, as native code reads them."""

    def __init__(self, outline: Outline, tables: Struct) -> None:
        self._outline, self._tables = outline, tables
        self.code, self.data = np.zeros(0, np.int32), np.zeros(0, np.int64)
        self.keys = Positions(outline.by_template)
        self._facts = np.zeros((0, 2), np.int64)  # by template: its place, and its turn's moves
        self._dice_parts = WeakKeyDictionary[TurnGraph, int]()
        self.most_steps, self.moves = 2, 0  # in any graph; in all the turns asked about

    @property
    def bytes(self) -> int:
        words = self._tables.words
        return 4 * words[Tables.CODE_USED] + 8 * (words[Tables.DATA_USED] + self.keys.key_words)

    def places(self, states: Integers) -> Integers:
        """In `code`, of the templates of these positions."""
        keys, known, numbers = self.keys, len(self.keys), np.empty(len(states), np.int64)
        _make_room(keys, len(states))
        arrays = keys.record.address, states.ctypes.data, numbers.ctypes.data
        linker("locate_rows", 5)(*arrays, address_of_kernel("locate"), len(states))
        if len(keys) > known:
            starts = keys.states(np.arange(known, len(keys)))
            first, step = starts.ctypes.data, starts.shape[1] * starts.itemsize
            facts = [self._add(first + row * step) for row in range(len(starts))]
            self._facts = np.concatenate([self._facts, facts])
        self.moves += int(self._facts[numbers, 1].sum())
        return self._facts[numbers, 0]

    def _add(self, start: int) -> tuple[int, int]:
        evaluator, game, tables = self._outline.evaluator, self._outline.game, self._tables.address
        place, graph = evaluator.unfold(start)
        dice_part, moves, seeds = NO_DICE_PART, evaluator.tail.words[GraphData.EDGE_COUNT], 0
        if graph:
            if graph not in self._dice_parts:
                self._reserve(graph, 0, 0)
                self._dice_parts[graph] = linker("store_pass", 2)(tables, graph.address)
            dice_part, seeds = self._dice_parts[graph], graph.words[GraphData.LEAF_COUNT]
            moves += graph.words[GraphData.EDGE_COUNT]
        self._reserve(
            evaluator.tail, seeds, (evaluator.exit_count + 1) * 2 * (game.state_words + 1)
        )
        shape = place != Place.EXIT, game.state_words, padded_words(game)
        return linker("store_template", 7)(
            tables, evaluator.turn.address, start, dice_part, *shape
        ), moves

    def _reserve(self, graph: TurnGraph, code: int, data: int) -> None:
        """Room for a graph's pass, and for so many more words."""
        steps, links = graph.words[GraphData.STEP_COUNT], graph.words[GraphData.LINK_COUNT]
        self.most_steps = max(self.most_steps, steps)
        code += self._tables.words[Tables.CODE_USED] + 3 * steps + links + 2 * len(Template)
        data += self._tables.words[Tables.DATA_USED] + links
        if max(code, data) > _MOST_WORDS:
            raise limits.too_large(self._outline.game.name, "its turns differ in too many ways")
        if code > len(self.code):
            self._tables.set(CODE=grown(self.code, int(code * _GROWTH)))
        if data > len(self.data):
            self._tables.set(DATA=grown(self.data, int(data * _GROWTH)))


class Search:
    """Breadth first, a batch at a time. The positions are numbered the same on any machine."""

    def __init__(self, outline: Outline, effort: Effort, threads: Executor, cores: int) -> None:
        self.outline, self._effort, self._threads = outline, effort, threads
        game = outline.game
        self.tables = Struct(
            Tables,
            SIGN=objectives.sign(game),
            IS_ADDED_TO=np.array([outline.added >> word & 1 for word in range(game.state_words)]),
        )
        self.positions, self.templates = Positions(outline.between), Templates(outline, self.tables)
        self._readers = [Positions(outline.between) for _ in range(cores)]
        self.template_of, self.edges = np.zeros(0, np.int32), np.zeros(0, np.int32)
        self.edge_at, self._gains = np.zeros(1, np.int64), np.zeros(0, np.int64)
        self._done, self._batch = 0, _MOST_NEW_TEMPLATES

    def run(self) -> None:
        positions, templates, next_estimate = self.positions, self.templates, _SIZED_UP_AT
        if positions.start()[0] not in self.outline.boundaries:
            raise NeedsGraph("it rolls or decides before its first round")
        positions.add_start()
        while (first := self._done) < len(positions):
            known = len(templates.keys)
            self._find_templates(first, end := min(len(positions), first + self._batch))
            starts = self.edge_at[first:end] // _BATCH_EDGES
            for part in pairwise(
                [first, *(np.flatnonzero(np.diff(starts)) + first + 1).tolist(), end]
            ):
                self._link(*part)
            self._done, is_slow = end, len(templates.keys) - known > _MOST_NEW_TEMPLATES
            largest = max(_BATCH_WORDS // positions.game.state_words, 1)
            self._batch = min(_MOST_NEW_TEMPLATES if is_slow else 2 * self._batch, largest)
            self._effort.report(len(positions), None)
            if _TEMPLATE_TRIAL < len(templates.keys) > templates.moves / _FEWEST_MOVES:
                raise NeedsGraph("its turns are short, and seldom alike")
            self._check_fit(len(positions), len(templates.keys), f"more than {len(positions):,}")
            if self._bytes(len(positions), len(templates.keys)) > next_estimate:
                next_estimate = 2**63
                self._size_up()

    def _find_templates(self, first: int, end: int) -> None:
        states = self.positions.states(np.arange(first, end))
        goes_on = np.isin(states[:, 0], list(self.outline.boundaries))
        places, exits = np.full(end - first, NO_TEMPLATE), np.zeros(end - first, np.int64)
        places[goes_on] = found = self.templates.places(states[goes_on])
        exits[goes_on] = self.templates.code[found + len(Template) + Pass.LEAF_COUNT]
        if end > len(self.template_of):
            room = int(end * _GROWTH)
            self.tables.set(
                TEMPLATE_OF=grown(self.template_of, room), EDGE_AT=grown(self.edge_at, room + 1)
            )
        self.template_of[first:end] = places
        self.edge_at[first + 1 : end + 1] = self.edge_at[first] + exits.cumsum()

    def _link(self, first: int, end: int) -> None:
        """Most edges lead to known positions. All cores find those, and then one adds the rest."""
        low, high = int(self.edge_at[first]), int(self.edge_at[end])
        if high > len(self.edges):
            self.tables.set(EDGES=grown(self.edges, room := int(high * _GROWTH)))
            if self.outline.pays_between_turns:
                self.tables.set(GAINS=grown(self._gains, room))
        self.edges[low:high] = -1
        missing, readers = high - low, self._readers
        if len(readers) > 1 and missing > _BATCH_EDGES / 4:
            _make_room(self.positions, 8 * (len(readers) + 1))
            for number, reader in enumerate(readers, 1):
                _share(self.positions, reader, 8 * number)
            bounds = np.linspace(first, end, len(readers) + 1).astype(int).tolist()
            list(self._threads.map(self._follow, readers, bounds, bounds[1:]))
            missing = int((self.edges[low:high] < 0).sum())
        _make_room(self.positions, missing + 1)
        self._follow(self.positions, first, end)

    def _follow(self, store: Positions, first: int, end: int) -> None:
        records = self.tables.address, store.record.address
        calls = address_of_kernel("locate"), address_of_kernel("unpack")
        if (status := linker("link", 7)(*records, *calls, first, end, store is self.positions)) < 0:
            raise Failure(self.outline.between.site(status))
        if status:
            raise NeedsGraph("a number overflows")

    def _bytes(self, positions: float, templates: float) -> float:
        """What so many would take, if they are like those so far."""
        edges = int(self.edge_at[self._done]) / self._done
        each = _POSITION_BYTES + 8 * (
            self.outline.game.seats + self.positions.key_words / len(self.positions)
        )
        each += edges * (12 if self.outline.pays_between_turns else 4)
        shared = self.templates.bytes * templates / len(self.templates.keys)
        return positions * each + 8 * slots_for(int(positions)) + shared

    def _size_up(self) -> None:
        positions = max(fewest_positions(self.outline.between), len(self.positions))
        count = f"by a low estimate over {float(f'{positions:.1e}'):,.0f}"
        self._check_fit(positions, len(self.templates.keys), count)
        if len(self.templates.keys) > self._done / 4:
            self._check_fit(positions, fewest_positions(self.outline.by_template), count)

    def _check_fit(self, positions: float, templates: float, count: str) -> None:
        memory, needed = self._effort.memory, self._bytes(positions, templates) / 1e9
        if needed > memory or self.positions.key_words > _MOST_WORDS / 2:
            reason = (
                f"it has {count} states between turns, which do not fit in {memory:g} GB (--memory)"
            )
            hint = (
                runaway_hint(self.positions)
                or f"They would take at least {float(f'{needed:.2g}'):,g} GB."
            )
            raise limits.too_large(self.outline.game.name, reason, hint)


def _make_room(positions: Positions, more: int) -> None:
    count, words = len(positions) + more, positions.key_words + (more + 1) * positions.longest_key
    if count >= len(positions.key_at) or words > len(positions.keys):
        positions.reserve(int(count * _GROWTH), int(words + positions.key_words * (_GROWTH - 1)))


def _share(positions: Positions, reader: Positions, spare: int) -> None:
    """Lets another thread look positions up. It packs its keys in a spare place of its own."""
    for field in (Store.KEYS, Store.KEY_AT, Store.SLOTS, Store.MASK):
        reader.record.words[field] = positions.record.words[field]
    reader.record.words[Store.COUNT] = own = len(positions) + spare
    positions.key_at[own] = positions.key_words + spare * positions.longest_key
