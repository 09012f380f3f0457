"""The threads that try and play submissions while the site is served."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from piratedsl.errors import PirateError
from piratedsl.league.matches.runner import Runner, league_pool
from piratedsl.league.repository import Repository
from piratedsl.league.store.versions import Version
from piratedsl.text import printable

_TRIAL_THREADS = 3
_IDLE_SECONDS = 0.5
_RETRY_SECONDS = 5.0
_log = logging.getLogger("piratedsl.league")


@contextmanager
def playing(
    repository: Repository, jobs: int | None, scheduler: str | None, trust_bots: bool
) -> Iterator[None]:
    """Trials have threads of their own, so an upload never queues behind the league's games."""
    with league_pool(jobs, scheduler) as for_games, league_pool(1, scheduler) as for_trials:
        trials = _Trials(Runner(repository, for_trials, trust_bots))
        games = _Games(Runner(repository, for_games, trust_bots))
        trials.runner.check()
        stop = threading.Event()
        for work in (games.catch_up, *[trials.take_one] * _TRIAL_THREADS):
            threading.Thread(target=_repeat, args=(work, stop), daemon=True).start()
        try:
            yield
        finally:
            stop.set()


def _repeat(work: Callable[[], bool], stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            if not work():
                stop.wait(_IDLE_SECONDS)
        except Exception as error:
            if not stop.is_set():
                unforeseen = not isinstance(error, PirateError | OSError)
                _log.error("%s", printable(str(error)), exc_info=unforeseen)
                stop.wait(_RETRY_SECONDS)


class _Games:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._finished: list[Version] = []

    def catch_up(self) -> bool:
        field = self._runner.active()
        if field == self._finished:
            return False
        self._runner.play_missing()
        self._finished = field
        return True


class _Trials:
    """An entrant has one thread at most, so nobody can fill them all with bots that hang."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self._lock = threading.Lock()
        self._busy: set[int | None] = set()

    def take_one(self) -> bool:
        with self._lock:
            waiting = (each for each in self.runner.pending() if each.entrant_id not in self._busy)
            if (version := next(waiting, None)) is None:
                return False
            self._busy.add(version.entrant_id)
        try:
            self.runner.try_out([version])
            self.runner.play_opening(version)
        finally:
            self._busy.remove(version.entrant_id)
        return True
