"""The pages for someone with a token: signing in, submitting, and following a submission."""

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from piratedsl.errors import InputError
from piratedsl.league.refusals import status_of
from piratedsl.league.settings import MAX_SOURCE_BYTES
from piratedsl.league.store import results, versions
from piratedsl.league.store.versions import State, Version
from piratedsl.league.uploads import Upload
from piratedsl.league.web.figures import Figures
from piratedsl.league.web.site import (
    COOKIE,
    accept,
    archive,
    check_form,
    holder,
    own_submission,
    signed_in,
    snapshot,
    visitor,
)

entrant_pages = Blueprint("entrant", __name__)
_SIGNED_IN_SECONDS = 30 * 24 * 3600
_RECENT_UPLOADS = 20


@entrant_pages.before_request
def _guard_forms() -> None:
    if request.method == "POST":
        check_form()


@entrant_pages.get("/submit")
def desk(refusal: InputError | None = None) -> ResponseReturnValue:
    uploads: list[Version] = []
    usual_name = ""
    if entrant := visitor():
        with archive().database.reading() as db:
            uploads = versions.owned_by(db, entrant)[::-1]
        # Not the file's name: everybody's starter bot is my_bot.py.
        usual_name = uploads[0].bot if uploads else entrant.name
    page = render_template(
        "submit.html",
        uploads=uploads[:_RECENT_UPLOADS],
        names=dict.fromkeys(version.bot for version in uploads),
        usual_name=usual_name,
        refusal=refusal,
        most_kib=MAX_SOURCE_BYTES // 1024,
    )
    return page, status_of(refusal) if refusal else 200


@entrant_pages.errorhandler(InputError)
def _back_to_the_desk(refusal: InputError) -> ResponseReturnValue:
    return desk(refusal)


@entrant_pages.post("/sign-in")
def sign_in() -> ResponseReturnValue:
    token = request.form.get("token", "").strip()
    holder(token)
    return _with_cookie(token, _SIGNED_IN_SECONDS)


@entrant_pages.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    return _with_cookie("", 0)


def _with_cookie(token: str, seconds: int) -> ResponseReturnValue:
    response = redirect(url_for(".desk"), 303)
    response.set_cookie(
        COOKIE,
        token,
        max_age=seconds,
        path=request.script_root or "/",
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response


@entrant_pages.post("/submit")
def submit() -> ResponseReturnValue:
    entrant = signed_in()
    if not (file := request.files.get("file")):
        raise InputError("choose your bot's file")
    version = accept(Upload.of(file.read(), file.filename, request.form.get("name")), entrant)
    return redirect(url_for(".submission", number=version.id), 303)


@entrant_pages.get("/submissions/<id:number>")
def submission(number: int) -> ResponseReturnValue:
    version = own_submission(number, signed_in())
    with archive().database.reading() as db:
        ahead = sum(each.id < number for each in versions.in_state(db, State.PENDING))
        faults = [
            game
            for game in results.appearances(db, version.bot_id)
            if game.version_id == number and game.problem
        ]
    now = snapshot()
    return render_template(
        "submission.html",
        version=version,
        ahead=ahead,
        faults=faults,
        row=now.row(version),
        figures=Figures.of(now.standings),
        to_play=archive().games_to_play(now)[number],
    )


@entrant_pages.get("/submissions/<id:number>/source")
def source(number: int) -> ResponseReturnValue:
    version = own_submission(number, signed_in())
    with archive().database.reading() as db:
        return Response(versions.entry(db, version).source, mimetype="text/plain")


@entrant_pages.post("/bots/<id:number>/withdraw")
def withdraw(number: int) -> ResponseReturnValue:
    entrant = signed_in()
    with archive().database.writing() as db:
        versions.withdraw(db, number, entrant)
    return redirect(url_for("public.bot", number=number), 303)
