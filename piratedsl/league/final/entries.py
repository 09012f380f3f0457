"""Which version plays for each entrant in the final."""

import time
from sqlite3 import Connection

from piratedsl.errors import InputError
from piratedsl.league.store import deadlines, entrants, versions
from piratedsl.league.store.entrants import Entrant
from piratedsl.league.store.versions import State, Version


def candidates(db: Connection, entrant: Entrant) -> list[Version]:
    """Oldest first, the versions that came in time, passed, and have not been taken out."""
    owned, deadline = versions.owned_by(db, entrant), deadlines.of(db, entrant)
    withdrawn = {each.bot_id: each.id for each in owned if each.state is State.WITHDRAWN}
    return [
        each
        for each in owned
        if each.state in (State.ACTIVE, State.REPLACED) and each.id > withdrawn.get(each.bot_id, 0)
        if deadline is None or each.submitted <= deadline.time
    ]


def entry_of(db: Connection, entrant: Entrant) -> Version | None:
    """The one that they chose, or else their latest."""
    possible = candidates(db, entrant)
    chosen = [each for each in possible if each.id == entrant.chosen]
    return (chosen or possible)[-1] if possible else None


def choose(db: Connection, entrant: Entrant, version: Version | None) -> None:
    """With None, their latest plays, whichever that turns out to be."""
    deadlines.check_open(db, entrant, time.time())
    if version and version.id not in {each.id for each in candidates(db, entrant)}:
        raise InputError(f"version {version.number} of {version.bot} cannot play in the final")
    entrants.choose(db, entrant, version.id if version else None)


def field(db: Connection) -> list[Version]:
    """The entries, and to measure them by, the house bots and the organiser's own."""
    entries = [entry for each in entrants.everyone(db) if (entry := entry_of(db, each))]
    others = [each for each in versions.in_state(db, State.ACTIVE) if each.entrant_id is None]
    return sorted([*entries, *others], key=lambda version: version.id)
