"""The turn evaluator, as Python drives it."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from piratedsl.codegen.jit import Compiled
from piratedsl.codegen.structs import Struct, address_of
from piratedsl.engine import dice_streams
from piratedsl.engine.compiler.program import output_words
from piratedsl.engine.state import State, blank
from piratedsl.engine.turns.alike import LeafClasses
from piratedsl.engine.turns.graph import TurnGraph
from piratedsl.engine.turns.kernels.states import padded_words
from piratedsl.engine.turns.kernels.structs import GraphData, Place, Status, Turn
from piratedsl.engine.turns.kernels.turn import write_evaluator
from piratedsl.engine.turns.kernels.values import lanes_for
from piratedsl.engine.turns.kernels.walk import CERTAIN
from piratedsl.engine.turns.split import split_turns
from piratedsl.engine.turns.throws import Throws
from piratedsl.ir import limits
from piratedsl.ir.code import Variable
from piratedsl.ir.game import Game

MOST_POSITIONS = 400_000  # in one graph
MOST_ROLLS = 30  # ahead, in a turn that is cut
_GRAPH_WORDS = 20_000_000
_FIRST_ROOM, _UNLIMITED = 2**12, 2**62
_TRIAL_TURNS, _TRIAL_POSITIONS = 400, 3_000_000

# Fills in a row of `TurnEvaluator.worths` for each exit, with a column for each seat.
Judge = Callable[["TurnEvaluator"], object]


class TurnEvaluator:
    """Gives the worth of a position, and of its actions, from the worth of its turn's exits.

    It is for one thread. A turn that is too large to work out whole is cut at about `budget`
    positions. It keeps up to `memory` bytes of graphs. `split_turns` explains `shown`.
    """

    is_exact = False

    def __init__(
        self, game: Game, budget: int, memory: int, shown: Iterable[Variable] | None = None
    ) -> None:
        self.game, self._budget, self._memory = game, budget, memory
        self.split = split_turns(game, shown, self.is_exact)
        module, sites = write_evaluator(self.split)
        self._sites = {number: site for site, number in sites.items()}
        function = Compiled(module.text(small=self.is_exact)).function
        self._enter, self._place = function("enter", 3), function("place", 2)
        self._build, self._order = function("build", 2), function("order", 1)
        self._open_tail, self._back_up = function("open_tail", 3), function("back_up", 1)
        self.rate, self._walk = function("rate", 4), function("walk", 2)

        self._words, self.lanes = padded_words(game), lanes_for(game.seats).width
        self._most_room = min(MOST_POSITIONS, _GRAPH_WORDS // self._words)
        self.position, self._throws = blank(self._words), Throws(game)
        self.values, self.ratings = np.zeros(self.lanes), np.zeros(limits.LIST_LENGTH)
        self.reached = np.zeros(self.lanes)
        self.turn = Struct(
            Turn,
            POSITION=address_of(self.position),
            ROOT_VALUES=self.values,
            REACHED=self.reached,
            RATINGS=self.ratings,
            THROWS=self._throws.addresses,
            **{name: np.zeros(self._words, np.int64) for name in ("ROOT", "CONTEXT")},
            **{name: np.zeros(output_words(game), np.int64) for name in ("MOVES", "CHILD_MOVES")},
            **{name: np.zeros(self._most_room + 2, np.int32) for name in ("SEEDS", "STACK")},
        )
        self._address, self._fields = self.turn.address, self.turn.words
        self._scratch = TurnGraph(_FIRST_ROOM, self._words, self.lanes)
        self._make_tail(_FIRST_ROOM)
        self._kept: dict[int, TurnGraph] = {}
        self._kept_bytes, self._leaf_classes = 0, LeafClasses(self.split)
        self.dice_part: TurnGraph | None = None
        self.evaluations = self.purges = 0
        self.is_wide = not self.is_exact and self._has_wide_turns()

    def values_of(self, state: State, judge: Judge) -> list[float]:
        """What a position is worth to each seat."""
        self.work_out(*(self.locate(state) or (None, 0)), judge)
        return [float(value) for value in self.values]

    def evaluate(self, state: State, judge: Judge) -> bool:
        """Sets `values` to each seat's worth of a position, and `position` to its next stop.

        It returns false, and does no more, if that stop is an exit already.
        """
        if located := self.locate(state):
            self.work_out(*located, judge)
        return located is not None

    def locate(self, state: State) -> tuple[TurnGraph | None, int] | None:
        """Sets `position`, and gives its dice part's graph and node, or None at an exit."""
        is_mid_turn = state[0] in self.split.in_dice_part and not self.is_wide
        graph = self._graph_from_turn_start(state) if is_mid_turn else None
        if (place := self._enter(self._address, address_of(state), 0)) < 0:
            raise self._sites[place].error()
        if place != Place.DICE_PART:
            return None if place == Place.EXIT else (None, 0)
        if graph and (root := self._place(self._address, graph.address)) >= 0:
            return graph, root
        return self._graph_from_root(self.is_wide), 0

    def work_out(self, graph: TurnGraph | None, root: int, judge: Judge) -> None:
        """Gives a value to all that follows a node, with the lasting state of `position`."""
        self._find_exits(graph, root)
        judge(self)
        self._back_up(self._address)
        self.evaluations += 1

    def seed(self, *parts: object) -> None:
        """Sets the dice of `walk`."""
        self._fields[Turn.RANDOM] = dice_streams.signed(dice_streams.key_from(*parts)[0])

    def walk(self, randomness: float = 0.0) -> int:
        """Plays the evaluated turn in `position`, with this chance of a random choice at each step.

        It gives a `Status`: DONE at an exit, AT_CUT where the turn must be evaluated again, and
        ENDLESS where it fails or cannot end. `reached` is then the worth of where it came to.
        """
        return self._walk(self._address, int(randomness * CERTAIN))

    @property
    def is_whole(self) -> bool:
        """Whether the last evaluation covered all the rest of its turn."""
        is_cut = self.is_wide or (self.dice_part is not None and self.dice_part.is_cut)
        return not (is_cut or self.tail.is_cut)

    @property
    def exit_count(self) -> int:
        return self.tail.words[GraphData.LEAF_COUNT]

    def work(self) -> int:
        """A measure of the last evaluation that is the same on every machine, in nanoseconds."""
        tail, graph = self.tail.words, self.dice_part
        tried = self._fields[Turn.SEED_COUNT] + tail[GraphData.EDGE_COUNT]
        work = 60 * tried + 30 * tail[GraphData.NODE_COUNT]
        if graph:
            work += 2 * graph.words[GraphData.LINK_COUNT]
            work += (30_000 + 80 * graph.words[GraphData.EDGE_COUNT]) * self.is_wide
        return work

    def _has_wide_turns(self) -> bool:
        """Whether turns must be cut: in random play their graphs are huge, or seldom recur."""
        self.seed("trial")
        known, positions, late_misses = set[int](), 0, 0
        for turn in range(_TRIAL_TURNS):
            place, graph = self._enter(self._address, address_of(self.position), 0), None
            if place == Place.DICE_PART:
                graph = self._graph_from_root(wide=False)
                if (key := self._fields[Turn.KEY]) not in known:
                    known.add(key)
                    positions += graph.size
                    late_misses += turn >= _TRIAL_TURNS / 2
                if graph.is_cut or positions > _TRIAL_POSITIONS or late_misses > _TRIAL_TURNS / 4:
                    self._kept, self._scratch = {}, TurnGraph(_FIRST_ROOM, self._words, self.lanes)
                    return True
            if place > Place.EXIT:
                self._find_exits(graph, 0)
                self.worths[: self.exit_count] = 0
                self._back_up(self._address)
            stuck = place < 0 or (place > Place.EXIT and self.walk(1.0) == Status.ENDLESS)
            if stuck or self.position[0] not in self.split.resume:
                self.position[:] = blank(self._words)
        return False

    def _graph_from_turn_start(self, state: State) -> TurnGraph | None:
        """The turn probably began as it would begin now, and that graph serves all of it."""
        copy = state[:]  # named, so that it outlives the call
        if self._enter(self._address, address_of(copy), 1) != Place.DICE_PART:
            return None
        graph = self._graph_from_root(wide=False)
        return None if graph.is_cut else graph

    def _graph_from_root(self, wide: bool) -> TurnGraph:
        if wide:
            return self._built(self._budget, MOST_ROLLS)
        key = self._fields[Turn.KEY]
        if (graph := self._kept.get(key)) is None or self._place(self._address, graph.address):
            if (graph := self._built(_UNLIMITED, _UNLIMITED)).is_cut:
                graph = self._built(self._budget, MOST_ROLLS)
                graph.set(IS_CUT=1)
            if self._kept_bytes > self._memory:
                self._kept, self._kept_bytes, self.purges = {}, 0, self.purges + 1
            graph = self._kept[key] = graph.trimmed()
            self._kept_bytes += graph.bytes
        return graph

    def _built(self, budget: int, rolls: int) -> TurnGraph:
        while True:
            graph = self._scratch
            graph.set(BUDGET=budget, MOST_ROLLS=rolls)
            if self._build(self._address, graph.address) == Status.NEEDS_THROWS:
                self._throws.add(self._fields[Turn.WANTED])
            elif graph.is_full and graph.room < self._most_room:
                self._scratch = TurnGraph(self._more_room(graph), self._words, self.lanes)
            else:
                if budget == _UNLIMITED and not graph.is_cut:
                    graph.merge_leaves(self._leaf_classes.of)
                graph.prepare_to_merge()
                self._order(graph.address)
                graph.forget_marks()
                return graph

    def _find_exits(self, graph: TurnGraph | None, root: int) -> None:
        self.dice_part = graph
        while True:
            if self._open_tail(self._address, graph.address if graph else 0, root):
                self._throws.add(self._fields[Turn.WANTED])
            elif self.tail.is_full and self.tail.room < self._most_room:
                self._make_tail(self._more_room(self.tail))
            else:
                return

    def _more_room(self, graph: TurnGraph) -> int:
        return min(4 * graph.room, self._most_room)

    def _make_tail(self, room: int) -> None:
        self.tail = TurnGraph(room, self._words, self.lanes)
        self.tail.set(BUDGET=self._budget, MOST_ROLLS=MOST_ROLLS)
        self.worths: NDArray[np.float64] = np.zeros((2 * room + 2, self.lanes))
        self.worths_address: int = self.worths.ctypes.data
        self.turn.set(TAIL=self.tail.address, WORTHS=self.worths)
