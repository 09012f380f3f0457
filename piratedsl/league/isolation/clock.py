"""A bot's time, kept by the referee, since nothing that the bot's process says can be believed."""

import time
from pathlib import Path

_LOOK_EVERY_SECONDS = 0.04


class OutOfTimeError(Exception):
    pass


class Clock:
    """Charges a process for computing or for keeping the referee waiting, whichever is more.

    Time spent queueing for a busy processor is free, so a loaded machine times nobody out.
    """

    def __init__(self, pid: int) -> None:
        self._statistics = Path(f"/proc/{pid}/schedstat")
        self._looked = time.monotonic()
        self._left = 0.0
        self._waited = 0.0
        self._computed = 0.0
        self._queued = 0.0
        self.spent = 0.0

    def grant(self, seconds: float, *, carry_over: float) -> None:
        """Add time, on top of at most `carry_over` that is still unused."""
        self._left = min(self._left, carry_over) + seconds

    def set(self, seconds: float) -> None:
        self._settle()
        self._left = seconds

    def waited(self, seconds: float) -> None:
        self._waited += seconds
        if time.monotonic() - self._looked > _LOOK_EVERY_SECONDS:
            self._settle()
            if self._left < 0:
                raise OutOfTimeError

    def _settle(self) -> None:
        computed, queued = self._read()
        charge = max(computed - self._computed, self._waited - (queued - self._queued))
        self._left -= charge
        self.spent += charge
        self._computed, self._queued, self._waited = computed, queued, 0.0
        self._looked = time.monotonic()

    def _read(self) -> tuple[float, float]:
        try:
            computed, queued, *_ = self._statistics.read_text().split()
        except OSError:
            return self._computed, self._queued
        return int(computed) / 1e9, int(queued) / 1e9
