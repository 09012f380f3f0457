"""Runs the page's requests in workers, so that no rule file can hold up the server."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from piratedsl.errors import InputError
from piratedsl.workers.supervisor import AbandonedError, Worker

T = TypeVar("T")
IsAwaited = Callable[[], bool]  # whether the page still waits for the answer

_TICK = 0.02
# A new worker costs about a second, so work that nobody awaits gets that long to end by itself.
_GRACE = 1.5


class Runner:
    """One worker for one kind of request, which it answers one at a time."""

    def __init__(self, seconds: float = math.inf, preload: Sequence[str] = ()) -> None:
        """A worker with modules to `preload` starts at once, and any other when it is needed."""
        self._seconds, self._preload = seconds, preload
        self._worker = Worker(preload) if preload else None
        self._in_use = threading.Lock()
        self._closed = False

    def call(self, is_awaited: IsAwaited, function: Callable[..., T], *arguments: Any) -> T:
        with self._lent(is_awaited) as worker:
            return worker.call(function, *arguments)

    def stream(
        self, is_awaited: IsAwaited, function: Callable[..., Iterator[T]], *arguments: Any
    ) -> Iterator[T]:
        """What a generator yields in the worker, as it comes. Leaving early ends the worker."""
        with self._lent(is_awaited) as worker:
            worker.wanted = is_awaited
            try:
                worker.call(_start, function, *arguments)
                while found := worker.call(_next):
                    yield found[0]
            except (GeneratorExit, AbandonedError):
                worker.close()
                self._worker = None
                raise

    def close(self) -> None:
        self._closed = True
        if self._worker:
            self._worker.close()

    @contextmanager
    def _lent(self, is_awaited: IsAwaited) -> Iterator[Worker]:
        while not self._in_use.acquire(timeout=_TICK):
            if not is_awaited():
                raise AbandonedError
        started = time.monotonic()

        def wanted() -> bool:
            return time.monotonic() - started < (self._seconds if is_awaited() else _GRACE)

        try:
            if self._closed or not is_awaited():
                raise AbandonedError
            worker = self._worker = self._worker or Worker(self._preload)
            worker.wanted = wanted
            yield worker
        except AbandonedError:
            if time.monotonic() - started < self._seconds:
                raise
            raise InputError(
                f"This took over {self._seconds:g} seconds, and was stopped."
            ) from None
        finally:
            self._in_use.release()


_generators: list[Iterator[Any]] = []  # the one that is running in this worker


def _start(function: Callable[..., Iterator[Any]], *arguments: Any) -> None:
    _generators[:] = [function(*arguments)]


def _next() -> list[Any]:
    if not _generators:
        raise InputError("The worker process died. Try again.")
    return [*islice(_generators[0], 1)]
