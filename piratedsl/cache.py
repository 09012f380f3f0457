"""The disk cache. Its files only save time: any may be deleted, and a failed write is no error."""

import contextlib
import hashlib
import os
import tempfile
from pathlib import Path

from piratedsl.version import __version__

_CHECKSUM_BYTES = 32


def folder() -> Path:
    if chosen := os.environ.get("PIRATEDSL_CACHE"):
        return Path(chosen) / __version__
    from platformdirs import user_cache_path

    return user_cache_path("piratedsl", version=__version__)


def read(name: str) -> bytes | None:
    """What was written under this name, unless it is gone or damaged."""
    try:
        stored = (folder() / name).read_bytes()
    except OSError:
        return None
    data = stored[_CHECKSUM_BYTES:]
    return data if stored[:_CHECKSUM_BYTES] == _checksum(data) else None


def write(name: str, data: bytes) -> None:
    """Store the whole file or none of it."""
    with contextlib.suppress(OSError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder()) as scratch:
            Path(scratch, name).write_bytes(_checksum(data) + data)
            Path(scratch, name).replace(folder() / name)


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()
