"""A connection to a Dask scheduler that outlasts the scheduler's outages."""

import asyncio
import contextlib
import logging
import threading
import time
import warnings
from typing import Any

from piratedsl.errors import InputError, MissingExtraError, PirateError
from piratedsl.version import __version__
from piratedsl.workers.supervisor import AbandonedError

CONNECT_SECONDS = 5
PATIENCE_SECONDS = 60  # with no scheduler, or no worker at all
_LOOK_SECONDS = 1
_QUIET_SECONDS = 2
# Text for `eval`, because a worker with another version may lack any function of ours.
_VERSION_THERE = (
    "__import__('importlib.util').util.find_spec('piratedsl')"
    " and __import__('piratedsl').__version__"
)


def mismatch(worker: str, theirs: str | None, ours: str) -> str:
    has = f"piratedsl {theirs}" if theirs else "no piratedsl"
    return f"{worker} has {has}, and this machine has {ours}. Install the same on both."


class DaskConnection:
    """Dask closes a client for good after a few seconds' outage, so this opens another.

    Threads may share it. After it has given up with an error, the next call tries afresh.
    """

    def __init__(self, address: str) -> None:
        try:
            from distributed.utils import LoopRunner
        except ImportError:
            raise MissingExtraError("--scheduler", "cluster") from None
        for logger in ("distributed", "distributed.client"):  # Dask gives the second its own level
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        if not address.strip():
            raise InputError("The scheduler's address is empty. It looks like tcp://host:8786.")
        self.address = address
        self.threads = 0  # of all workers, when last there were any
        self._lock, self._closed, self._next_look = threading.Lock(), threading.Event(), 0.0
        # One event loop for all clients, since a client that fails to connect leaks its own.
        untyped: Any = LoopRunner
        self._loop_runner = untyped()
        self._loop_runner.start()
        self._loop = self._loop_runner.loop
        try:
            self._client = self._connect()
        except Exception as error:
            self._loop_runner.stop()
            raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            self._check_versions(self.client())
        except BaseException:
            self.close()
            raise

    def client(self) -> Any:
        """A client whose scheduler has workers. Futures of any earlier client are lost."""
        with self._lock:
            if time.monotonic() > self._next_look or not self._connected():
                self.threads = self._await_workers()
                self._next_look = time.monotonic() + _LOOK_SECONDS
            return self._client

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            self._disconnect()
            self._loop_runner.stop()

    def _connect(self) -> Any:
        from distributed import Client

        connect: Any = Client
        return connect(self.address, loop=self._loop, timeout=CONNECT_SECONDS, set_as_default=False)

    def _disconnect(self) -> None:
        with contextlib.suppress(Exception, asyncio.CancelledError):
            self._client.close(timeout=2)

    def _connected(self) -> bool:
        stream = self._client.scheduler_comm
        return self._client.status == "running" and stream is not None and not stream.closed()

    def _await_workers(self) -> int:
        started, warned = time.monotonic(), set()
        while not self._closed.is_set():
            try:
                if threads := self._count_threads():
                    return threads
                notice = f"waiting for a Dask worker to join {self.address}"
                failure = f"The Dask scheduler at {self.address} has no workers."
            except (Exception, asyncio.CancelledError) as error:
                notice = f"waiting for the Dask scheduler at {self.address} to come back"
                failure = f"Lost the Dask scheduler at {self.address}: {error}"
            waited = time.monotonic() - started
            if waited > PATIENCE_SECONDS:
                raise PirateError(failure)
            if waited > _QUIET_SECONDS and notice not in warned:
                warnings.warn(notice, stacklevel=1)
                warned.add(notice)
            self._closed.wait(_LOOK_SECONDS)
        raise AbandonedError

    def _count_threads(self) -> int:
        if not self._connected():
            self._disconnect()
            self._client = self._connect()
        return sum(self._client.nthreads(callback_timeout=CONNECT_SECONDS).values())

    def _check_versions(self, client: Any) -> None:
        """A machine that leaves just now is passed over: each job checks the version too."""
        versions = {}
        with contextlib.suppress(OSError):
            versions = client.run(eval, _VERSION_THERE, {}, on_error="ignore")
        for worker, theirs in versions.items():
            if theirs != __version__:
                raise InputError(mismatch(f"The Dask worker at {worker}", theirs, __version__))
