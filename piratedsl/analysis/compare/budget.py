"""How much training and play a run gets. Without a time budget, the clock never decides."""

import math
import time
from numbers import Integral, Real

from attrs import field, frozen

from piratedsl.errors import InputError
from piratedsl.expert.train import LEAST_EFFORT, check_training

FEWEST_GAMES, MOST_GAMES = 30, 10**9
WEAKER = 8  # the model that checks a verdict gets this many times less training
_SOUND_EFFORT = 0.1  # below it, a large game's seats can be off by several points
LITTLE_TRAINING = "The bots had little training, so in a large game trust only a longer run."
# Work is counted in seconds of a nominal core.
_WORK_IN_ALL, _MOST_WORK, _LEAST_WORK = 300, 150, 40  # the last two are for one variant
_WORK_OF_TRAINING = 100  # at effort 1
_SHARE_OF_TRAINING = 0.4
_GAMES_FOR_EFFORT_1 = 8_000


def played_by_expert(effort: float, reason: str) -> str:
    """The note on who played. `reason` is a clause on why play is not perfect."""
    played = f"Played by expert at effort {effort:.2g}{reason}."
    return f"{played} {LITTLE_TRAINING}" if effort < _SOUND_EFFORT else played


@frozen
class Budget:
    """The user's limits. `workers` is how many processes play at once."""

    games: int | None
    seconds: float | None
    effort: float | None
    workers: int
    _started: float = field(factory=time.monotonic, init=False)

    def __attrs_post_init__(self) -> None:
        games, seconds = self.games, self.seconds
        if games is not None and not (
            isinstance(games, Integral) and FEWEST_GAMES <= games <= MOST_GAMES
        ):
            raise InputError(f"games must be from {FEWEST_GAMES} to {MOST_GAMES:,}, not {games!r}.")
        if seconds is not None and not (isinstance(seconds, Real) and 0 < seconds < math.inf):
            raise InputError(f"seconds must be a number above 0, not {seconds!r}.")
        if self.effort is not None:
            check_training(self.effort, 0)

    @property
    def seconds_left(self) -> float:
        return math.inf if self.seconds is None else self._started + self.seconds - time.monotonic()

    def effort_for(self, variants: int) -> float:
        """A power of two, so that runs with similar budgets share their models."""
        if self.effort is not None:
            return self.effort
        effort = min(_SHARE_OF_TRAINING * self._work(variants) / _WORK_OF_TRAINING, 1)
        effort = min(effort, (self.games or math.inf) / _GAMES_FOR_EFFORT_1)
        return max(2.0 ** math.floor(math.log2(effort)), LEAST_EFFORT)

    def affordable(self, effort: float, seconds_for_weaker: float) -> float:
        """Less effort, if the weaker models took so long that the time would not suffice."""
        least, needed = 2 * effort / WEAKER, WEAKER * seconds_for_weaker
        while self.effort is None and effort > least and needed > self.seconds_left / 2:
            effort, needed = effort / 2, needed / 2
        return effort

    def work_of_play(self, variants: int) -> float:
        return (1 - _SHARE_OF_TRAINING) * self._work(variants)

    def _work(self, variants: int) -> float:
        if self.seconds is not None:
            return self.seconds * self.workers / variants
        return min(max(_WORK_IN_ALL / variants, _LEAST_WORK), _MOST_WORK)
