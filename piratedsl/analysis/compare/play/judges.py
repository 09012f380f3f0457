"""Strong players that also say what each action is worth."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from piratedsl.engine.actions import Action
from piratedsl.engine.state import State
from piratedsl.expert.judge import expert_code
from piratedsl.expert.player import player_from
from piratedsl.ir.game import STEPS, Game
from piratedsl.players.spec import BotSpec
from piratedsl.ratings.tally import Floats
from piratedsl.solver.effort import Effort
from piratedsl.solver.perfect_play import solved_policy

_WORK_OF_A_TURN, _WORK_OF_AN_EXIT = 60_000, 200  # in nanoseconds, as `TurnEvaluator.work` counts
_WORK_OF_A_SOLVED_CHOICE = 200_000


class Judge(ABC):
    """Worths are shares of the win or, alone, results with more being better."""

    work = 0  # so far, by a count that is the same on every machine
    start_worths: Floats | None = None  # by seat, if they are known exactly

    @abstractmethod
    def choice(self, state: State, actions: Sequence[Action]) -> int:
        """The index of the best action."""

    @abstractmethod
    def rate(self, state: State, actions: Sequence[Action]) -> tuple[int, list[float]]:
        """The same, and what each action is worth to the player who decides."""

    def turn_worths(self, state: State) -> Floats | None:
        """By seat, if that is an exact mean over the dice that are left in the turn."""
        return None

    def end_worths(self, state: State) -> Floats:
        """By seat, as the end rules begin of a turn that `turn_worths` has judged."""
        raise NotImplementedError


def judge_for(bot: BotSpec, game: Game) -> Judge:
    return _Expert(bot, game) if bot.is_expert else _Perfect(bot, game)


class _Perfect(Judge):
    def __init__(self, bot: BotSpec, game: Game) -> None:
        self._policy = solved_policy(game, Effort(bot.arguments["memory"]))
        self._words, self.start_worths = game.state_words, self._policy.start_values

    def choice(self, state: State, actions: Sequence[Action]) -> int:
        return self._policy.choose(state)

    def rate(self, state: State, actions: Sequence[Action]) -> tuple[int, list[float]]:
        row = np.frombuffer(state, np.int64)[None, : self._words].copy()
        row[:, STEPS:] = 0
        self.work += _WORK_OF_A_SOLVED_CHOICE
        return self._policy.choose(state), self._policy.options(row)[2].tolist()


class _Expert(Judge):
    def __init__(self, bot: BotSpec, game: Game) -> None:
        self._player = player_from(bot.arguments["model"], game)
        self._evaluator = expert_code(game).evaluator

    def choice(self, state: State, actions: Sequence[Action]) -> int:
        return self._player.choice(state, actions)

    def rate(self, state: State, actions: Sequence[Action]) -> tuple[int, list[float]]:
        best = self._player.choice(state, actions)
        if not self._evaluator.is_whole:
            self._count_work()
        return best, self._evaluator.ratings[: len(actions)].tolist()

    def turn_worths(self, state: State) -> Floats | None:
        if self._evaluator.is_wide:
            return None
        worths = np.array(self._player.seat_worths(state))
        self._count_work()
        return worths if self._evaluator.is_whole and np.isfinite(worths).all() else None

    def end_worths(self, state: State) -> Floats:
        return np.array(self._player.seat_worths(state))

    def _count_work(self) -> None:
        exits = _WORK_OF_AN_EXIT * self._evaluator.exit_count
        self.work += _WORK_OF_A_TURN + self._evaluator.work() + exits
