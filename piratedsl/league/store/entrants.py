"""Entrants and their tokens."""

import hashlib
import secrets
from sqlite3 import Connection

import attrs

from piratedsl.league.errors import NotFoundError, UnknownTokenError
from piratedsl.league.store import names
from piratedsl.text import suggestion


@attrs.frozen
class Person:
    """Somebody as a class list has them. The site shows none of this."""

    name: str
    student_id: str = ""
    email: str = ""


@attrs.frozen
class Entrant:
    id: int
    name: str
    has_token: bool
    person: Person
    chosen: int | None  # the version that they want in the final


def invite(db: Connection, name: str) -> str:
    """A new token for a new or known entrant. Any earlier token stops working."""
    token = f"pirate_{secrets.token_hex(20)}"
    db.execute(
        "INSERT INTO entrants (name, folded, token_hash) VALUES (?, ?, ?)"
        " ON CONFLICT (folded) DO UPDATE SET token_hash = excluded.token_hash",
        (names.checked(name), names.folded(name), _hashed(token)),
    )
    return token


def describe(db: Connection, entrant: Entrant, person: Person) -> None:
    """What `person` leaves empty stays as it was."""
    known = entrant.person
    details = person.name, person.student_id or known.student_id, person.email or known.email
    db.execute(
        "UPDATE entrants SET listed_name = ?, student_id = ?, email = ? WHERE id = ?",
        (*details, entrant.id),
    )


def choose(db: Connection, entrant: Entrant, version_id: int | None) -> None:
    db.execute("UPDATE entrants SET chosen = ? WHERE id = ?", (version_id, entrant.id))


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
    return [
        Entrant(
            row["id"],
            row["name"],
            row["token_hash"] is not None,
            Person(row["listed_name"] or row["name"], row["student_id"], row["email"]),
            row["chosen"],
        )
        for row in db.execute(f"SELECT * FROM entrants WHERE {condition}", values)
    ]


def _hashed(token: str) -> str:
    # A token has 160 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
