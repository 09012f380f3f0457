"""When the league stops taking uploads, and who has been given longer."""

import time
from datetime import datetime
from sqlite3 import Connection
from zoneinfo import ZoneInfo

import attrs

from piratedsl.league.errors import TooLateError
from piratedsl.league.store import final
from piratedsl.league.store.entrants import Entrant


@attrs.frozen(order=True)
class Deadline:
    time: float
    zone: str = "UTC"  # in which it is shown: a name such as Europe/London, or an offset as +0100
    is_extension: bool = attrs.field(default=False, converter=bool)

    @property
    def moment(self) -> datetime:
        is_offset = self.zone.startswith(("+", "-"))
        zone = datetime.strptime(self.zone, "%z").tzinfo if is_offset else ZoneInfo(self.zone)
        return datetime.fromtimestamp(self.time, zone)

    @property
    def has_passed(self) -> bool:
        return self.time < time.time()

    def __str__(self) -> str:
        moment = self.moment
        clock = f"{moment:%H:%M:%S}".removesuffix(":00")
        return f"{moment:%a} {moment.day} {moment:%b %Y}, {clock} {moment.tzinfo}"


def put(db: Connection, entrant: Entrant | None, deadline: Deadline) -> None:
    """The league's deadline, or an entrant's own."""
    owner = entrant and entrant.id
    db.execute("DELETE FROM deadlines WHERE entrant_id IS ?", (owner,))
    db.execute("INSERT INTO deadlines VALUES (?, ?, ?)", (owner, deadline.time, deadline.zone))


def clear(db: Connection) -> None:
    db.execute("DELETE FROM deadlines")


def of(db: Connection, entrant: Entrant | None = None) -> Deadline | None:
    """The league's, or the entrant's own if that is later."""
    found = db.execute(
        "SELECT time, zone, entrant_id FROM deadlines WHERE entrant_id IS NULL OR entrant_id = ?"
        " ORDER BY time DESC, entrant_id",
        (entrant and entrant.id,),
    ).fetchone()
    return Deadline(*found) if found else None


def extensions(db: Connection) -> dict[str, Deadline]:
    """By name, the entrants whose deadline is later than the league's."""
    rows = db.execute(
        "SELECT name, time, zone FROM deadlines JOIN entrants ON entrants.id = entrant_id"
        " WHERE time > (SELECT time FROM deadlines WHERE entrant_id IS NULL) ORDER BY folded"
    )
    return {name: Deadline(*deadline) for name, *deadline in rows}


def check_open(db: Connection, entrant: Entrant | None, received: float) -> None:
    """Refuse a change to an entry that was asked for too late."""
    deadline = of(db, entrant)
    if final.has_begun(db):
        raise TooLateError(f"the league closed on {deadline}, and the final's bots are fixed")
    if deadline and received > deadline.time:
        raise TooLateError(
            f"the league closed on {deadline}, so this came too late and changed nothing. "
            "Only the organiser can give longer."
        )
