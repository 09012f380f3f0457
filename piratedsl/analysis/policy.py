"""Perfect play of a whole game, solved once and then kept on disk."""

from functools import cached_property

import numpy as np
from attrs import frozen

from piratedsl.analysis import goals, shelf
from piratedsl.analysis.explore import Effort, raise_dropped_errors
from piratedsl.analysis.explorer import Explorer
from piratedsl.analysis.graph import Choices, Graph
from piratedsl.analysis.positions import Floats, Integers, Positions
from piratedsl.analysis.reduction import Layout, Reduction
from piratedsl.analysis.rewards import GAIN_WORD
from piratedsl.engine.state import State
from piratedsl.engine.view import View
from piratedsl.language.game import Game


@frozen(slots=False, eq=False)
class Policy:
    """By position: each seat's value, where more is better, and the action to take.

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
            values[ends] = goals.payoffs(game, positions.states(ends)[:, goals.RESULT_WORD])
        choices, has_stand_off = graph.settle(values, effort.report)
        if not has_stand_off:
            return Policy(positions, values, choices, None)
        return Policy(
            positions, values, choices, 1 - float(graph.visits(choices)[graph.ends].sum())
        )

    @property
    def start_values(self) -> Floats:
        """Of the whole game, by seat."""
        paid = self.positions.start()[GAIN_WORD] * goals.sign(self.positions.game)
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
        return rows, moves, values + gains * goals.sign(game)


_latest: dict[Game, Policy] = {}
_MOST_IN_MEMORY = 2  # one for each table


def perfect_policy(game: Game, effort: Effort) -> Policy:
    if game not in _latest:
        if len(_latest) == _MOST_IN_MEMORY:
            del _latest[next(iter(_latest))]
        _latest[game] = _recalled_or_solved(Reduction(goals.whole_game(game), {}), effort)
    return _latest[game]


def _recalled_or_solved(reduction: Reduction, effort: Effort) -> Policy:
    """It is named by the code that matters, so a reworded rule file finds it again."""
    game = reduction.game
    content = (reduction.source, reduction.layouts, goals.sign(game), goals.costs_turns(game))
    name = shelf.name_for(content)
    raise_dropped_errors(reduction, ())
    with shelf.alone(name):
        if arrays := shelf.recalled(name, 5):
            keys, key_at, values, choices, stand_off = arrays
            return Policy(
                Positions(reduction, (keys, key_at)),
                values,
                choices,
                next(iter(stand_off.tolist()), None),
            )
        policy = Policy.of(Explorer(reduction, (), effort.memory, effort.report).graph(), effort)
        stand_off = np.array([] if policy.stand_off is None else [policy.stand_off])
        shelf.store(name, (*policy.positions.stored(), policy.values, policy.choices, stand_off))
        return policy
