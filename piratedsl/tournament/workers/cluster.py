"""The same jobs on a Dask cluster.

Each Dask thread drives a supervised process, so a bot that crashes or hangs harms no Dask
worker. Dask runs a lost worker's jobs again, which is safe.
"""

import contextlib
import logging
import pickle
import threading
import time
import warnings
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from piratedsl.errors import InputError, MissingExtraError, PirateError
from piratedsl.tournament.workers.pool import ENGINE_MODULES, Job, Pool, Results, T, always
from piratedsl.tournament.workers.worker import Worker
from piratedsl.version import __version__

CONNECT_SECONDS = 5
PATIENCE_SECONDS = 60  # with no worker at all
_JOBS_A_THREAD = 4
# Text for `eval`, because a worker with another version may lack any function of ours.
_VERSION_THERE = (
    "__import__('importlib.util').util.find_spec('piratedsl')"
    " and __import__('piratedsl').__version__"
)
_here = threading.local()


def run_job(version: str, job: bytes) -> bytes:
    """Runs on a Dask worker, which may have joined after the versions were checked."""
    if version != __version__:
        raise PirateError(_mismatch("A Dask worker", __version__, version))
    if not hasattr(_here, "worker"):
        _here.worker = Worker(ENGINE_MODULES)
    return pickle.dumps(pickle.loads(job)(_here.worker))


def _mismatch(worker: str, theirs: str | None, ours: str) -> str:
    has = f"piratedsl {theirs}" if theirs else "no piratedsl"
    return f"{worker} has {has}, and this machine has {ours}. Install the same on both."


class ClusterPool(Pool):
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise MissingExtraError("--scheduler", "cluster") from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self._address = address
        if not address.strip():
            raise InputError("The scheduler's address is empty. It looks like tcp://host:8786.")
        try:
            connect: Any = Client
            self._client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            self._threads = self._await_workers()
            for worker, theirs in self._client.run(eval, _VERSION_THERE, {}).items():
                if theirs != __version__:
                    raise InputError(_mismatch(f"The Dask worker at {worker}", theirs, __version__))
        except BaseException:
            self.close()
            raise

    def map(
        self, jobs: Iterable[Job[T]], wanted: Callable[[Any], bool] = always, ordered: bool = True
    ) -> Results[T]:
        waiting = filter(wanted, jobs)
        flying: dict[Any, Job[T]] = {}
        counted = time.monotonic()
        try:
            while True:
                room = max(0, _JOBS_A_THREAD * self._threads - len(flying))
                for job in islice(waiting, room):
                    sent = self._client.submit(run_job, __version__, pickle.dumps(job), pure=False)
                    flying[sent] = job
                if not flying:
                    return
                for future in self._finished(list(islice(flying, 1 if ordered else None))):
                    if wanted(job := flying.pop(future)):
                        yield job, self._result(future)
                for future in [future for future, job in flying.items() if not wanted(job)]:
                    del flying[future]  # Dask cancels what nobody holds
                if time.monotonic() - counted > 1:
                    self._threads, counted = self._await_workers(), time.monotonic()
        finally:
            flying.clear()

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._client.close(timeout=2)

    def _finished(self, futures: list[Any]) -> list[Any]:
        from distributed import wait

        if not any(future.done() for future in futures):
            with contextlib.suppress(Exception):  # a time-out, or a failure that `_result` meets
                wait(futures, timeout=1, return_when="FIRST_COMPLETED")  # type: ignore[no-untyped-call]
        return [future for future in futures if future.done()]

    def _result(self, future: Any) -> Any:
        try:
            return pickle.loads(future.result(timeout=PATIENCE_SECONDS))
        except PirateError:
            raise
        except Exception as error:
            raise PirateError(f"The Dask cluster at {self._address} failed: {error}") from error

    def _await_workers(self) -> int:
        for second in range(PATIENCE_SECONDS):
            try:
                threads: int = sum(self._client.nthreads().values())
            except Exception as error:
                raise PirateError(f"Lost the Dask scheduler at {self._address}: {error}") from None
            if threads:
                return threads
            if second == 2:
                warnings.warn(f"waiting for a Dask worker to join {self._address}", stacklevel=1)
            time.sleep(1)
        raise PirateError(f"The Dask scheduler at {self._address} has no workers.")
