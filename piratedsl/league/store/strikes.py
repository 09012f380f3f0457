"""Each time that a version's process was lost. A few of them, in any games, stop it for good."""

import enum
from collections import Counter
from collections.abc import Iterable
from sqlite3 import Connection

import attrs

from piratedsl.league.store import versions
from piratedsl.league.store.versions import State, Version
from piratedsl.text import in_words
from piratedsl.tournament.jobs.faults import STRIKES


class Loss(enum.StrEnum):
    """How a process was lost. The values are stored, and are shown in the standings."""

    HANG = "ran out of time"
    CRASH = "crashed"
    LOAD = "failed to load"


@attrs.frozen
class Strike:
    version_id: int
    loss: Loss
    problem: str  # may quote the source, so it is for the owner alone


def add(db: Connection, strike: Strike) -> None:
    """Count it, and stop the version if it is one too many."""
    if versions.find(db, strike.version_id).state is not State.ACTIVE:
        return
    db.execute("INSERT INTO strikes VALUES (?, ?)", (strike.version_id, strike.loss))
    losses = _losses(db, strike.version_id)
    if len(losses) >= STRIKES:
        problem = f"It {losses_in_words(losses)}. The last time:\n{strike.problem}"
        versions.stop(db, strike.version_id, problem)


def public_cause(db: Connection, version: Version) -> str:
    """Why a stopped or withdrawn version is out of play, in words that anyone may read."""
    if version.state is State.WITHDRAWN:
        return "its owner or the organiser took it out"
    if losses := _losses(db, version.id):
        return f"it {losses_in_words(losses)}"
    return "it kept hanging, crashing or failing to load"  # format 1 stored no strikes


def _losses(db: Connection, version_id: int) -> list[str]:
    rows = db.execute("SELECT loss FROM strikes WHERE version_id = ? ORDER BY rowid", (version_id,))
    return [loss for (loss,) in rows]


def losses_in_words(losses: Iterable[str]) -> str:
    often = {1: "once", 2: "twice"}
    return in_words(f"{loss} {often.get(n, f'{n} times')}" for loss, n in Counter(losses).items())
