"""Entrants and their tokens."""

import hashlib
import secrets
from sqlite3 import Connection

import attrs

from piratedsl.league.errors import NotFoundError, UnknownTokenError
from piratedsl.league.store import names
from piratedsl.text import suggestion


@attrs.frozen
class Entrant:
    id: int
    name: str
    has_token: bool


def invite(db: Connection, name: str) -> str:
    """A new token for a new or known entrant. Any earlier token stops working."""
    token = f"pirate_{secrets.token_hex(20)}"
    db.execute(
        "INSERT INTO entrants (name, folded, token_hash) VALUES (?, ?, ?)"
        " ON CONFLICT (folded) DO UPDATE SET token_hash = excluded.token_hash",
        (names.checked(name), names.folded(name), _hashed(token)),
    )
    return token


def revoke(db: Connection, name: str) -> None:
    db.execute("UPDATE entrants SET token_hash = NULL WHERE id = ?", (named(db, name).id,))


def everyone(db: Connection) -> list[Entrant]:
    return _select(db, "TRUE ORDER BY folded")


def named(db: Connection, name: str) -> Entrant:
    for entrant in _select(db, "folded = ?", names.folded(name)):
        return entrant
    known = (entrant.name for entrant in everyone(db))
    raise NotFoundError(f"no entrant is called '{name}'. {suggestion(name, known)}")


def holding(db: Connection, token: str) -> Entrant:
    for entrant in _select(db, "token_hash = ?", _hashed(token.strip())):
        return entrant
    raise UnknownTokenError("that token is wrong or has been revoked. Ask the organiser for one.")


def _select(db: Connection, condition: str, *values: object) -> list[Entrant]:
    rows = db.execute(f"SELECT id, name, token_hash FROM entrants WHERE {condition}", values)
    return [Entrant(row["id"], row["name"], row["token_hash"] is not None) for row in rows]


def _hashed(token: str) -> str:
    # A token has 160 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
