"""Solutions in the cache folder. They can be large, so they are streamed and never copied."""

import contextlib
import hashlib
import io
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piratedsl import cache
from piratedsl.solver import limits

_PREFIX = "solution-2-"  # the number is that of the stored form: a checksum, then the arrays
_CHECKSUM_BYTES = 32


def name_for(content: object) -> str:
    return _PREFIX + hashlib.sha256(repr(content).encode()).hexdigest()[:32]


@contextlib.contextmanager
def locked(name: str) -> Iterator[None]:
    """The workers of a tournament all want the same solution at once, and one is to make it."""
    from filelock import FileLock

    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError, NotImplementedError):
            cache.folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            held.enter_context(FileLock(cache.folder() / f"lock-{name}"))
        yield


def load(name: str, count: int) -> list[NDArray[Any]] | None:
    """So many arrays, unless they are gone or damaged."""
    with contextlib.suppress(OSError), (cache.folder() / name).open("rb") as file:
        if file.read(_CHECKSUM_BYTES) == _checksum(file):
            file.seek(_CHECKSUM_BYTES)
            return [np.load(file) for _ in range(count)]
    return None


def store(name: str, arrays: Sequence[NDArray[Any]]) -> None:
    """The whole file or none of it. The oldest solutions make room."""
    if (size := sum(array.nbytes for array in arrays)) > limits.CACHE_BYTES:
        return
    with contextlib.suppress(OSError), tempfile.TemporaryDirectory(dir=cache.folder()) as scratch:
        _keep_newest(limits.CACHE_BYTES - size)
        with Path(scratch, name).open("w+b") as file:
            file.write(bytes(_CHECKSUM_BYTES))
            for array in arrays:
                np.save(file, array)
            checksum = _checksum(file)
            file.seek(0)
            file.write(checksum)
        Path(scratch, name).replace(cache.folder() / name)


def _checksum(file: io.BufferedReader | io.BufferedRandom) -> bytes:
    file.seek(_CHECKSUM_BYTES)
    return hashlib.file_digest(file, "sha256").digest()


def _keep_newest(room: int) -> None:
    with contextlib.suppress(OSError):
        stored = {path: path.stat() for path in cache.folder().glob("solution-*")}
        for path in sorted(stored, key=lambda path: -stored[path].st_mtime):
            room -= stored[path].st_size
            if room < 0:
                path.unlink()
