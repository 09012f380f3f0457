"""What every part of the site needs: the league, who is asking, and taking an upload."""

import contextlib
import io
from sqlite3 import Connection

from flask import Response, current_app, g, send_file

from piratedsl.league.errors import NotFoundError, UnknownTokenError
from piratedsl.league.improvement import VersionChange, change
from piratedsl.league.repository import LeagueSnapshot, Repository
from piratedsl.league.site import sessions
from piratedsl.league.store import deadlines, entrants, final, upload_keys, versions
from piratedsl.league.store.database import StoreError
from piratedsl.league.store.deadlines import Deadline
from piratedsl.league.store.entrants import Entrant
from piratedsl.league.store.versions import Version
from piratedsl.league.uploads import Upload


def repository() -> Repository:
    league: Repository = current_app.config["REPOSITORY"]
    return league


def snapshot() -> LeagueSnapshot:
    return repository().snapshot(may_lag=True)


def holder(token: str) -> Entrant:
    return repository().database.read(entrants.holding, token)


def visitor() -> Entrant | None:
    """The entrant whom this browser is signed in as."""
    if "visitor" not in g:
        g.visitor = None
        if token := sessions.token():
            with contextlib.suppress(UnknownTokenError, StoreError):
                g.visitor = holder(token)
    entrant: Entrant | None = g.visitor
    return entrant


def deadline() -> Deadline | None:
    """The visitor's. A page that reports a broken database must do without."""
    with contextlib.suppress(StoreError):
        return repository().database.read(deadlines.of, visitor())
    return None


def is_open() -> bool:
    due = deadline()
    return due is None or not due.has_passed


def has_final() -> bool:
    with contextlib.suppress(StoreError):
        return repository().database.read(final.has_begun)
    return False


def signed_in() -> Entrant:
    if entrant := visitor():
        return entrant
    raise UnknownTokenError("sign in with your token first")


def accept(upload: Upload, entrant: Entrant, key: str | None = None) -> Version:
    """On return, the upload is on the disk. One that is sent again with its `key` is kept once."""
    with repository().database.writing() as db:
        if key and (earlier := upload_keys.stored_under(db, entrant, key)):
            return earlier
        deadlines.check_open(db, entrant, upload.received)  # the reason to give, of several
        versions.check_allowance(db, upload.name, entrant, repository().settings.limits)
        version = upload.store(db, entrant)
        if key:
            upload_keys.note(db, entrant, key, version)
        return version


def own_submission(number: int, entrant: Entrant) -> Version:
    version = repository().database.read(versions.find, number)
    if not version.belongs_to(entrant):
        raise NotFoundError(f"you have no submission {number}")
    return version


def change_in(db: Connection, version: Version, now: LeagueSnapshot) -> VersionChange | None:
    return change(repository(), db, version, not repository().games_to_play(now)[version.id])


def download(text: str, filename: str) -> Response:
    content = io.BytesIO(text.encode())
    return send_file(content, "text/plain", as_attachment=True, download_name=filename)
