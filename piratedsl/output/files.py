"""Writing the files that a user asked for."""

import os
import shutil
from pathlib import Path
from typing import Any

from piratedsl.errors import InputError, PirateError
from piratedsl.output.formats import csv_text


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a hopeless path before any long work is done."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{path}: this is a folder, and a file name is wanted.")
    if not target.parent.is_dir():
        raise InputError(f"{path}: there is no folder {target.parent}.")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(f"{path}: no permission to write here.")


def write_spreadsheet(
    path: str | os.PathLike[str], rows: list[dict[str, Any]], private: bool = False
) -> None:
    """CSV with a byte order mark, without which Excel and Word misread accented names."""
    write_whole(path, csv_text(rows).encode("utf-8-sig"), private)


def write_whole(path: str | os.PathLike[str], content: str | bytes, private: bool = False) -> None:
    """Write the whole file, or leave what was there. Only its owner can read a `private` one."""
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
        draft.touch(0o600 if private else 0o666)
        if target.exists() and not private:
            shutil.copymode(target, draft)
        write(draft)
        draft.replace(target)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise PirateError(f"{path}: cannot write: {error.strerror}.") from None
