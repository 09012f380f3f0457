"""The disk cache. Its files only save time: any may be deleted, and a failed write is no error."""

import contextlib
import hashlib
import io
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, TypeVar

from piratedsl.version import __version__

T = TypeVar("T")
_CHECKSUM_BYTES = 32


def folder() -> Path:
    if chosen := os.environ.get("PIRATEDSL_CACHE"):
        return Path(chosen) / __version__
    from platformdirs import user_cache_path

    return user_cache_path("piratedsl", version=__version__)


def read(name: str) -> bytes | None:
    """What was written under this name, unless it is gone or damaged."""
    return load(name, lambda file: file.read())


def write(name: str, data: bytes) -> None:
    store(name, lambda file: file.write(data))


def load(name: str, reader: Callable[[BinaryIO], T]) -> T | None:
    """Like `read`, for content that is too large to copy."""
    with contextlib.suppress(OSError), (folder() / name).open("rb") as file:
        if file.read(_CHECKSUM_BYTES) == _checksum(file):
            file.seek(_CHECKSUM_BYTES)
            return reader(file)
    return None


def store(name: str, writer: Callable[[BinaryIO], object]) -> None:
    """Stores a checksum and then all that `writer` writes, or else nothing."""
    with contextlib.suppress(OSError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder()) as scratch:
            with Path(scratch, name).open("w+b") as file:
                file.write(bytes(_CHECKSUM_BYTES))
                writer(file)
                checksum = _checksum(file)
                file.seek(0)
                file.write(checksum)
            Path(scratch, name).replace(folder() / name)


def _checksum(file: io.BufferedReader | io.BufferedRandom) -> bytes:
    file.seek(_CHECKSUM_BYTES)
    return hashlib.file_digest(file, "sha256").digest()
