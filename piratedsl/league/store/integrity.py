"""Looking through a whole database for damage."""

import json
import sqlite3
from collections.abc import Iterator

_JSON = {
    "league": ("settings", "rules"),
    "versions": ("options",),
    "lineups": ("members", "tally"),
    "blocks": ("members",),
}
_PLAIN_TEXT = {"versions": ("source",), "games": ("record",)}


def damage(db: sqlite3.Connection) -> str | None:
    """The first sign of damage, if there is any."""
    try:
        return next(_signs(db), None)
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return str(error)
        raise


def _signs(db: sqlite3.Connection) -> Iterator[str]:
    [finding] = db.execute("PRAGMA integrity_check(1)").fetchone()
    if finding != "ok":
        yield finding.splitlines()[-1]
    for table, row, parent, _ in db.execute("PRAGMA foreign_key_check"):
        yield f"row {row} of {table} refers to a missing row of {parent}"
    # SQLite keeps no checksums, so it sees nothing wrong with a value that was overwritten.
    for columns_of, parse in ((_JSON, json.loads), (_PLAIN_TEXT, _plain_text)):
        for table, columns in columns_of.items():
            as_bytes = ", ".join(f"CAST({column} AS BLOB)" for column in columns)
            for row, *values in db.execute(f"SELECT rowid, {as_bytes} FROM {table}"):
                try:
                    for value in values:
                        parse(value.decode())
                except ValueError:
                    yield f"row {row} of {table} is garbled"


def _plain_text(text: str) -> None:
    if "\0" in text:
        raise ValueError("text holds no NUL")
