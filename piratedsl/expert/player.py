"""Plays and judges positions with a value network."""

from collections.abc import Sequence

from piratedsl.engine.actions import Action
from piratedsl.engine.state import State
from piratedsl.errors import InputError
from piratedsl.expert.judge import NetworkJudge, expert_code
from piratedsl.expert.network import Network
from piratedsl.ir.game import Game


class ExpertPlayer:
    """For the thread that made it. Worths are shares of the win or, alone, results.

    A result is negated where lower is better, so that more is always better.
    """

    def __init__(self, game: Game, network: Network) -> None:
        if network.outputs != game.seats:
            raise InputError(f"this model is for tables of {network.outputs}, not {game.seats}")
        code = expert_code(game)
        self._seats, self._evaluator = game.seats, code.evaluator
        self._judge = NetworkJudge(code, network)

    def choice(self, state: State, actions: Sequence[Action]) -> int:
        """The index of the action that it takes."""
        return self._evaluator.choose(state, actions, self._judge)

    def action_worths(self, state: State, actions: Sequence[Action]) -> list[float]:
        """What each legal action is worth to the player who decides."""
        self.choice(state, actions)
        return self._evaluator.ratings(len(actions))

    def seat_worths(self, state: State) -> list[float]:
        """What a position at a decision, a roll or the end is worth to each seat."""
        return self._evaluator.values_of(state, self._judge)[: self._seats]
