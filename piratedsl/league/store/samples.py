"""More of each line-up's first games than are kept for replay, stored small, for download."""

import json
import zlib
from collections.abc import Sequence
from sqlite3 import Connection

import attrs

from piratedsl.league.store.results import LineupKey


@attrs.frozen
class Sample:
    table: int
    versions: Sequence[int]  # by seat
    key: tuple[int, int] = attrs.field(repr=False)  # never shown: a record holds only the faces
    answers: Sequence[int]
    last_step: int


def keep(db: Connection, lineup: LineupKey, samples: Sequence[Sample]) -> None:
    if samples:
        packed = zlib.compress(json.dumps([attrs.astuple(each) for each in samples]).encode())
        db.execute("INSERT OR IGNORE INTO samples VALUES (?, ?)", (json.dumps(lineup), packed))


def between(db: Connection, version_id: int, rival_bot_id: int) -> list[Sample]:
    """A version's games against any version of another bot, the newest line-up first."""
    has_seat = "SELECT 1 FROM json_each(members, '$[1]') WHERE value"
    rows = db.execute(
        f"SELECT games FROM samples WHERE EXISTS ({has_seat} = ?)"
        f" AND EXISTS ({has_seat} IN (SELECT id FROM versions WHERE bot_id = ?))"
        " ORDER BY rowid DESC",
        (version_id, rival_bot_id),
    )
    return [
        Sample(table, seats, (low, high), answers, last_step)
        for (packed,) in rows
        for table, seats, (low, high), answers, last_step in json.loads(zlib.decompress(packed))
    ]
