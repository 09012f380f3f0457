"""The pages for someone with a token: signing in, submitting, and following a submission."""

import re
import time
from sqlite3 import Connection
from urllib.parse import urlencode

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from piratedsl.errors import InputError
from piratedsl.league.errors import status_of
from piratedsl.league.final import entries
from piratedsl.league.settings import MAX_SOURCE_BYTES
from piratedsl.league.site import sessions
from piratedsl.league.site.rendering import source_links
from piratedsl.league.site.rendering.game_download import games_against
from piratedsl.league.site.rendering.rating_format import RatingFormat
from piratedsl.league.site.request_context import (
    accept,
    change_in,
    download,
    holder,
    own_submission,
    repository,
    signed_in,
    snapshot,
    visitor,
)
from piratedsl.league.store import deadlines, final, names, results, versions
from piratedsl.league.store.versions import State, Version
from piratedsl.league.uploads import Upload
from piratedsl.text import printable

entrant_pages = Blueprint("entrant", __name__)
_OWN_PAGE = re.compile(r"/(submit|submissions/\d+(/\w+)?)(\?[\w%&=+.~-]*)?", re.ASCII)
_RECENT_UPLOADS = 20


@entrant_pages.get("/submit")
def submit_page(refusal: InputError | None = None) -> ResponseReturnValue:
    uploads: list[Version] = []
    usual_name, entry = "", None
    if entrant := visitor():
        with repository().database.reading() as db:
            uploads, entry = versions.owned_by(db, entrant)[::-1], entries.entry_of(db, entrant)
        # Not the file's name: everybody's starter bot is my_bot.py.
        usual_name = uploads[0].bot if uploads else entrant.name
    page = render_template(
        "submit.html",
        uploads=uploads[:_RECENT_UPLOADS],
        names=dict.fromkeys(version.bot for version in uploads),
        usual_name=usual_name,
        entry=entry,
        refusal=refusal,
        after_sign_in=_after_sign_in(),
        longest_name=names.LONGEST,
        most_kib=MAX_SOURCE_BYTES // 1024,
    )
    return page, status_of(refusal) if refusal else 200


@entrant_pages.errorhandler(InputError)
def _show_refusal(refusal: InputError) -> ResponseReturnValue:
    return submit_page(refusal)


@entrant_pages.post("/sign-in")
def sign_in() -> ResponseReturnValue:
    token = request.form.get("token", "").strip()
    holder(token)
    sessions.sign_in(token)
    return redirect(url_for("public.standings").rstrip("/") + _after_sign_in(), 303)


def _after_sign_in() -> str:
    """The page that the visitor came for. Only one of these, so that no link can lead off site."""
    here = f"{request.path}?{urlencode(request.args)}".rstrip("?")
    wanted = here if request.method == "GET" else request.form.get("next", "")
    return wanted if _OWN_PAGE.fullmatch(wanted) else "/submit"


@entrant_pages.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    sessions.sign_out()
    return redirect(url_for(".submit_page"), 303)


@entrant_pages.post("/submit")
def submit() -> ResponseReturnValue:
    entrant = signed_in()
    if not (file := request.files.get("file")):
        raise InputError("choose your bot's file")
    version = accept(Upload.of(file.read(), file.filename, request.form.get("name")), entrant)
    return redirect(url_for(".submission", number=version.id), 303)


@entrant_pages.get("/submissions/<id:number>")
def submission(number: int) -> ResponseReturnValue:
    entrant, now = signed_in(), snapshot()
    version = own_submission(number, entrant)
    with repository().database.reading() as db:
        entry, candidates = entries.entry_of(db, entrant), entries.candidates(db, entrant)
        changed, rivals = change_in(db, version, now), results.bots_met(db, version.id)
        stop = final.stops(db).get(version.id)
        ahead = sum(each.id < number for each in versions.in_state(db, State.PENDING))
        faults, filename = _faults(db, version), versions.entry(db, version).filename
    problem = stop.problem if stop and not version.problem else _problem(version, faults)
    return render_template(
        "submission.html",
        version=version,
        ahead=ahead,
        entry=entry,
        can_be_chosen=version in candidates,
        change=changed,
        rivals=rivals,
        stop=stop,
        faults=faults,
        problem=source_links.linked(problem, filename, url_for(".listing", number=number)),
        row=now.row(version),
        figures=RatingFormat.of(now.standings),
        to_play=repository().games_to_play(now)[number],
    )


def _faults(db: Connection, version: Version) -> list[results.Appearance]:
    games = results.appearances(db, version.bot_id)
    return [game for game in games if game.version_id == version.id and game.problem]


def _problem(version: Version, faults: list[results.Appearance]) -> str:
    """Why it was rejected or stopped, or else its first fault."""
    return version.problem or (faults[0].problem if faults else "")


@entrant_pages.get("/submissions/<id:number>/listing")
def listing(number: int) -> ResponseReturnValue:
    version = own_submission(number, signed_in())
    with repository().database.reading() as db:
        entry, faults = versions.entry(db, version), _faults(db, version)
    return render_template(
        "listing.html",
        version=version,
        filename=entry.filename,
        lines=printable(entry.source.replace("\f", " ")).removesuffix("\n").split("\n"),
        blamed=source_links.lines_named(_problem(version, faults), entry.filename),
    )


@entrant_pages.get("/submissions/<id:number>/source")
def source(number: int) -> ResponseReturnValue:
    version = own_submission(number, signed_in())
    with repository().database.reading() as db:
        text, data = versions.entry(db, version).source, versions.uploaded(db, version)
    if data is None:
        return Response(text, mimetype="text/plain")
    is_utf_8 = data.decode(errors="ignore").encode() == data
    return Response(data, mimetype="text/plain" if is_utf_8 else "application/octet-stream")


@entrant_pages.get("/submissions/<id:number>/games")
def games(number: int) -> ResponseReturnValue:
    version = own_submission(number, signed_in())
    rival = min(abs(request.args.get("rival", version.bot_id, int)), 2**63 - 1)
    with repository().database.reading() as db:
        record = games_against(repository(), db, version, rival)
    return download(record, f"games-{number}-against-{rival}.yaml")


@entrant_pages.post("/submissions/<id:number>/choose")
@entrant_pages.post("/choose-latest")
def choose(number: int | None = None) -> ResponseReturnValue:
    entrant = signed_in()
    version = None if number is None else own_submission(number, entrant)
    with repository().database.writing() as db:
        entries.choose(db, entrant, version)
    return redirect(url_for(".submit_page"), 303)


@entrant_pages.post("/bots/<id:number>/withdraw")
def withdraw(number: int) -> ResponseReturnValue:
    entrant = signed_in()
    with repository().database.writing() as db:
        deadlines.check_open(db, entrant, time.time())
        versions.withdraw(db, number, entrant)
    return redirect(url_for("public.bot", number=number), 303)
