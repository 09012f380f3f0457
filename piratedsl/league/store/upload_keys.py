"""The `Idempotency-Key` of each upload, so that one sent twice is stored once."""

import hashlib
from sqlite3 import Connection

from piratedsl.league.store import versions
from piratedsl.league.store.entrants import Entrant
from piratedsl.league.store.versions import Version


def stored_under(db: Connection, entrant: Entrant, key: str) -> Version | None:
    query = "SELECT version_id FROM upload_keys WHERE entrant_id = ? AND digest = ?"
    found = db.execute(query, (entrant.id, _digest(key))).fetchone()
    return versions.find(db, found[0]) if found else None


def note(db: Connection, entrant: Entrant, key: str, version: Version) -> None:
    db.execute("INSERT INTO upload_keys VALUES (?, ?, ?)", (entrant.id, _digest(key), version.id))


def _digest(key: str) -> bytes:
    """The same small size, however long the header."""
    return hashlib.sha256(key.encode()).digest()
