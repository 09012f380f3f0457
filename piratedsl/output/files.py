"""Writing the files that a user asked for."""

import os
from pathlib import Path

from piratedsl.errors import InputError, PirateError


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a hopeless path before any long work is done."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{path}: this is a folder, and a file name is wanted.")
    if not target.parent.is_dir():
        raise InputError(f"{path}: there is no folder {target.parent}.")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(f"{path}: no permission to write here.")


def write_whole(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write the whole file, or leave what was there."""
    check_writable(path)
    target = Path(path)

    def write(file: Path) -> None:
        if isinstance(content, bytes):
            file.write_bytes(content)
        else:
            file.write_text(content, encoding="utf-8", errors="replace")

    if target.exists() and not target.is_file():  # a pipe or a device
        write(target)
        return
    target = target.resolve()
    draft = target.with_name(f".{os.getpid()}-{target.name[-100:]}")
    try:
        write(draft)
        draft.replace(target)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise PirateError(f"{path}: cannot write: {error.strerror}.") from None
