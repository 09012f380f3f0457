"""A solved graph: each seat's value, and the best action, in every position."""

from functools import cached_property

import numpy as np
from attrs import frozen

from piratedsl.engine.state import State
from piratedsl.engine.view import View
from piratedsl.ir.rewards import GAIN_WORD
from piratedsl.solver import objectives
from piratedsl.solver.effort import Effort
from piratedsl.solver.graph.game_graph import Choices, Graph
from piratedsl.solver.graph.positions import Floats, Integers, Positions
from piratedsl.solver.graph.reduction import Layout


@frozen(slots=False, eq=False)
class Policy:
    """A solved game: by position, the action to take and each seat's value (more is better).

    A value leaves out the rewards that were paid before its position.
    """

    positions: Positions
    values: Floats
    choices: Choices
    stand_off: float | None  # the chance that play comes to one, if it has any

    @staticmethod
    def of(graph: Graph, effort: Effort) -> "Policy":
        positions, game = graph.positions, graph.positions.game
        values = np.zeros((len(graph), game.seats))
        for ends in positions.batches(graph.ends):
            values[ends] = objectives.payoffs(
                game, positions.states(ends)[:, objectives.RESULT_WORD]
            )
        choices, has_stand_off = graph.settle(values, effort.report)
        stand_off = 1 - float(graph.visits(choices)[graph.ends].sum()) if has_stand_off else None
        return Policy(positions, values, choices, stand_off)

    @property
    def start_values(self) -> Floats:
        """Of the whole game, by seat."""
        paid = self.positions.start()[GAIN_WORD] * objectives.sign(self.positions.game)
        return np.asarray(self.values[0] + paid)

    @cached_property
    def deciding_words(self) -> dict[int, Layout]:
        """By block, the words that a choice there can depend on, whoever's turn it is."""
        game, words = self.positions.game, dict[int, dict[int, int]]()
        for (block, _), layout in self.positions.reduction.layouts.items():
            words.setdefault(block, {game.slots[game.turn_seat]: game.seats}).update(layout)
        return {block: tuple(found.items()) for block, found in words.items()}

    def choice(self, view: View) -> int:
        """The place of the best action among the legal ones, read as a pure bot reads."""
        return int(self.choices[self.positions.number(self.state_behind(view))])

    def state_behind(self, view: View) -> State:
        return view._source.state(self.deciding_words)

    def options(self, states: Integers) -> tuple[Integers, Integers, Floats]:
        """For each legal move: its state's row, itself, and its worth to whoever decides."""
        game = self.positions.game
        rows, children, gains, moves = self.positions.options(states)
        values = self.values[children, states[rows, game.slots[game.actor]]]
        return rows, moves, values + gains * objectives.sign(game)
