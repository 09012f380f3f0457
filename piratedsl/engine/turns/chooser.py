"""Picks among a decision's legal actions by the turn evaluator's values."""

import math
from array import array
from collections.abc import Sequence

import numpy as np

from piratedsl.codegen.structs import Struct, address_of
from piratedsl.diagnostics import GameError
from piratedsl.engine.actions import Action, move_of
from piratedsl.engine.state import State
from piratedsl.engine.turns.evaluator import Judge, TurnEvaluator
from piratedsl.engine.turns.graph import TurnGraph
from piratedsl.engine.turns.kernels.structs import Turn

_MOST_REMEMBERED, _MOST_BYTES = 20_000, 2**25


class Chooser:
    """Each method gives the index of the first of the best actions."""

    def __init__(self, evaluator: TurnEvaluator) -> None:
        self._evaluator, self._rate = evaluator, evaluator.rate
        self._menus: dict[int, tuple[int, Sequence[Action], State]] = {}

    def afresh(self, state: State, actions: Sequence[Action], judge: Judge) -> int:
        """The judge is asked about just the exits that can still be reached."""
        self._evaluator.evaluate(state, judge)
        best = self._rated(self._evaluator.turn, state, actions)
        return best if best >= 0 else self._one_by_one(state, actions, judge)

    def ratings(self, count: int) -> list[float]:
        """What each action of the last choice is worth to the player who makes it."""
        return [float(rating) for rating in self._evaluator.ratings[:count]]

    def _rated(self, turn: Struct, state: State, actions: Sequence[Action]) -> int:
        """Less than 0 if that evaluated turn does not hold this decision."""
        moves = (self._menus.get(id(actions)) or self._add_menu(actions))[0]
        return self._rate(turn.address, address_of(state), moves, len(actions))

    def _add_menu(self, actions: Sequence[Action]) -> tuple[int, Sequence[Action], State]:
        if len(self._menus) > _MOST_REMEMBERED:
            self._menus.clear()
        width = self._evaluator.game.move_words
        padded = ((move_of(action) + (0,) * width)[:width] for action in actions)
        moves = array("q", (word for move in padded for word in move))
        self._menus[id(actions)] = menu = address_of(moves), actions, moves
        return menu

    def _one_by_one(self, state: State, actions: Sequence[Action], judge: Judge) -> int:
        """For a decision so wide that its own graph does not hold all that it offers."""
        game, ratings = self._evaluator.game, []
        for action in actions:
            move, after = move_of(action), state[:]
            after[: len(move)] = array("q", move)
            try:
                values = self._evaluator.values_of(after, judge)
                ratings.append(values[state[game.slots[game.actor]]])
            except GameError:
                ratings.append(-math.inf)
        self._evaluator.ratings[: len(actions)] = ratings
        return ratings.index(max(ratings))


class SteadyChooser(Chooser):
    """For one judge that never changes its mind, so that a turn need be evaluated only once.

    It keeps the turns that it has met twice, as it does in openings and in stand-offs.
    """

    def __init__(self, evaluator: TurnEvaluator, judge: Judge) -> None:
        super().__init__(evaluator)
        self._judge, self._turn = judge, evaluator.turn
        self._valid_at = -1  # the evaluator's count, while its own turn is the one in hand
        self._purges = evaluator.purges
        self._met: dict[tuple[TurnGraph, bytes], Struct | None] = {}
        self._bytes, self._position = 0, np.frombuffer(evaluator.position, np.int64)
        words = range(len(self._position))
        self._contexts = np.array([[m >> w & 1 for w in words] for m in evaluator.split.context])
        self._seat_word = evaluator.game.slots[evaluator.game.turn_seat]

    def choose(self, state: State, actions: Sequence[Action]) -> int:
        evaluator = self._evaluator
        is_valid = self._turn is not evaluator.turn or self._valid_at == evaluator.evaluations
        if is_valid and (best := self._rated(self._turn, state, actions)) >= 0:
            return best
        self._turn, self._valid_at = evaluator.turn, -1
        graph = None if evaluator.is_wide else (evaluator.locate(state) or (None, 0))[0]
        has_turn = graph is not None and not graph.is_cut and self._take_up(graph)
        if has_turn and (best := self._rated(self._turn, state, actions)) >= 0:
            return best
        self._turn, self._valid_at = evaluator.turn, -1
        return self.afresh(state, actions, self._judge)

    def values_of(self, state: State) -> list[float]:
        """What a position is worth to each seat. A whole turn stays in hand for its choices."""
        evaluator = self._evaluator
        graph, root = evaluator.locate(state) or (None, 0)
        evaluator.work_out(graph, root, self._judge)
        if graph and root == 0 and evaluator.is_whole:
            self._turn, self._valid_at = evaluator.turn, evaluator.evaluations
        return [float(value) for value in evaluator.values]

    def _take_up(self, graph: TurnGraph) -> bool:
        """Makes the whole of the located turn the one in hand, unless its tail must be cut."""
        evaluator = self._evaluator
        context = self._position * self._contexts[evaluator.position[self._seat_word]]
        if kept := self._met.get(key := (graph, context.tobytes())):
            self._turn = kept
            return True
        evaluator.work_out(graph, 0, self._judge)
        if evaluator.tail.is_cut:
            return False
        self._valid_at = evaluator.evaluations
        is_full = len(self._met) > _MOST_REMEMBERED or self._bytes > _MOST_BYTES
        if is_full or self._purges != evaluator.purges:  # its keys would keep those graphs alive
            self._met, self._bytes, self._purges = {}, 0, evaluator.purges
        self._met[key] = self._copy_of_turn(graph, context) if key in self._met else None
        return True

    def _copy_of_turn(self, graph: TurnGraph, context: np.ndarray) -> Struct:
        """All that rating a decision reads. Its key keeps the graph's other arrays alive."""
        dice_part, some = graph.twin("VALUES")
        tail, more = self._evaluator.tail.twin("NODES", "INDEX", "VALUES")
        copy = Struct(Turn)
        copy.words[:] = self._evaluator.turn.words
        copy.set(DICE_PART=dice_part, TAIL=tail, CONTEXT=context)
        self._bytes += some + more
        return copy
