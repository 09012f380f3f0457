"""Finds whatever can judge a game's positions without a long wait."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from attrs import frozen

from piratedsl.analysis.coach.review import Judge
from piratedsl.engine.actions import Action
from piratedsl.engine.state import State, read
from piratedsl.errors import InputError
from piratedsl.expert.model import Model
from piratedsl.expert.model_cache import cached_model
from piratedsl.expert.player import ExpertPlayer
from piratedsl.ir.game import Game
from piratedsl.language.rules import Rules
from piratedsl.solver import objectives
from piratedsl.solver.effort import effort_of
from piratedsl.solver.perfect_play import solved_policy
from piratedsl.solver.policy import Solved

QUICK_MEMORY = 0.25  # gigabytes; a game that fits is solved in seconds
_BY_PERFECT = "Exact, if everyone plays perfectly from here."
_BY_EXPERT = "As the expert bot estimates it."
_unsolved: set[object] = set()  # the origins of games that did not fit


@frozen
class PerfectJudge:
    _game: Game
    _policy: Solved

    def seat_worths(self, state: State) -> list[float]:
        values = self._policy.seat_values(state)
        return [] if values is None else list((values + self._so_far(state)).tolist())

    def action_worths(self, state: State, actions: Sequence[Action]) -> list[float]:
        _, _, worths = self._policy.options(np.array([state]))
        return list((worths + self._so_far(state)).tolist())

    def _so_far(self, state: State) -> int:
        """A policy's values leave out the rewards that are paid, and the turns that are taken."""
        game = self._game
        weights = objectives.rewards_of(game).weights
        paid = {game.turns: 1} if objectives.costs_turns(game) else weights
        return objectives.sign(game) * sum(read(game, state, v) * n for v, n in paid.items())


def quick_judge(
    rules: Rules, players: int, table: int, model: str | Path | None = None
) -> tuple[Judge, str] | None:
    """A judge, and the words that credit it. Nothing is ever trained here."""
    game = rules.table(players, table)
    if game.secrets:
        return None
    if model is not None:
        (given := Model.read(model)).check_fits(rules, players, str(model))
        return ExpertPlayer(game, given.network_for(game)), _BY_EXPERT
    if game.origin not in _unsolved:
        try:
            with effort_of(QUICK_MEMORY, progress=False) as effort:
                judge = PerfectJudge(game, solved_policy(game, effort))
            return judge, _BY_PERFECT
        except InputError:
            _unsolved.add(game.origin)
    if trained := cached_model(rules, players):
        return ExpertPlayer(game, trained.network_for(game)), _BY_EXPERT
    return None
