"""Decisions in bulk: sorted into kinds, sampled, and listed with what each action is worth."""

from collections.abc import Callable, Sequence

import numpy as np
from attrs import frozen

from piratedsl.engine.actions import Action, action_for, move_length
from piratedsl.ir import code
from piratedsl.ir.game import Game
from piratedsl.solver.graph.positions import Floats, Integers, Positions, digests_of
from piratedsl.solver.strategy.features import Feature, features_at

_MOST_CASES, _MOST_OPTIONS = 20_000, 300_000
_WORST = -1e10  # stands for never ending, so that sums keep some digits
Options = Callable[[Integers], tuple[Integers, Integers, Floats]]  # such as `Policy.options`


@frozen(eq=False)
class DecisionKind:
    """The decisions that offer the same actions."""

    names: tuple[str, ...]
    blocks: list[int]
    features: list[Feature]

    def includes(self, states: Integers) -> Integers:
        return np.flatnonzero(np.isin(states[:, 0], self.blocks))


def kinds_of(game: Game, graphs: Sequence[Positions]) -> list[DecisionKind]:
    blocks: dict[tuple[str, ...], list[int]] = {}
    for block in sorted(graphs[0].reduction.whole):
        decision = game.program[block].exit
        assert isinstance(decision, code.Decide)
        blocks.setdefault(tuple(game.actions[t].name for t in decision.targets), []).append(block)
    return [
        DecisionKind(names, found, features_at(game, graphs, found))
        for names, found in blocks.items()
    ]


@frozen
class Cases:
    """Some decisions. `rows`, `actions` and `worths` have an entry for each legal action."""

    states: Integers
    firsts: Integers  # the first entry of each decision
    rows: Integers  # of `states`
    actions: Integers
    worths: Floats  # to whoever decides, if the solved play follows

    @property
    def best(self) -> Floats:
        return np.maximum.reduceat(self.worths, self.firsts) if len(self.rows) else self.worths


class ActionValues:
    """Lists what each legal action is worth. Equal actions share a number."""

    def __init__(self, game: Game, options: Options) -> None:
        self._game, self._options = game, options
        self.actions: list[Action] = []
        self._numbers: dict[Action, int] = {}
        self._is_used = np.zeros((len(game.program), game.move_words), np.int64)
        for target in game.actions:
            self._is_used[target, : move_length(game, target)] = 1

    def cases(self, states: Integers) -> Cases:
        rows, moves, worths = self._options(states)
        digests = digests_of(moves * self._is_used[moves[:, 0]])
        _, examples, alike = np.unique(digests, return_index=True, return_inverse=True)
        numbers = np.array([self._number(move) for move in moves[examples].tolist()], np.int64)
        firsts = np.flatnonzero(np.diff(rows, prepend=-1))
        return Cases(states, firsts, rows, numbers[alike], np.maximum(worths, _WORST))

    def sample_size(self, states: Integers) -> int:
        """For decisions like these."""
        some = states[:: len(states) // 200 + 1].copy()
        return min(_MOST_CASES, _MOST_OPTIONS * len(some) // len(self.cases(some).rows))

    def _number(self, move: list[int]) -> int:
        action = action_for(self._game, move)
        if action not in self._numbers:
            self._numbers[action] = len(self.actions)
            self.actions.append(action)
        return self._numbers[action]


def sampled(importance: Floats, size: int) -> tuple[Integers, Floats]:
    """Some of the indexes, and how many times over each must count. The same on every run."""
    if np.count_nonzero(importance) <= size:
        chosen = np.flatnonzero(importance)
        return chosen, np.ones(len(chosen))
    chances = np.minimum(importance * (size / importance.sum()), 1)
    chosen = np.flatnonzero(np.random.default_rng(0).random(len(chances)) < chances)
    return chosen, 1 / chances[chosen]
