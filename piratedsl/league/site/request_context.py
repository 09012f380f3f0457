"""What every part of the site needs: the league, who is asking, and taking an upload."""

import contextlib

from flask import current_app, g

from piratedsl.league.errors import NotFoundError, UnknownTokenError
from piratedsl.league.repository import LeagueSnapshot, Repository
from piratedsl.league.site import sessions
from piratedsl.league.store import entrants, upload_keys, versions
from piratedsl.league.store.database import StoreError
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


def signed_in() -> Entrant:
    if entrant := visitor():
        return entrant
    raise UnknownTokenError("sign in with your token first")


def accept(upload: Upload, entrant: Entrant, key: str | None = None) -> Version:
    """On return, the upload is on the disk. One that is sent again with its `key` is kept once."""
    with repository().database.writing() as db:
        if key and (earlier := upload_keys.stored_under(db, entrant, key)):
            return earlier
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
