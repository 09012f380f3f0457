"""Puts the site together: its parts, its headers, and how a refusal is shown."""

from datetime import UTC, datetime
from typing import Any

from flask import Flask, Response, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException
from werkzeug.routing import IntegerConverter

from piratedsl.errors import InputError, PirateError
from piratedsl.league import refusals
from piratedsl.league.archive import Archive
from piratedsl.league.settings import MAX_SOURCE_BYTES
from piratedsl.league.store.database import StoreError
from piratedsl.league.uploads import TOO_LARGE
from piratedsl.league.web import site
from piratedsl.league.web.api import api
from piratedsl.league.web.entrant_pages import entrant_pages
from piratedsl.league.web.public_pages import public_pages

_ROOM_FOR_A_FORM = 16 * 1024
_PLAINER: dict[int | None, str] = {404: "there is no such page", 413: TOO_LARGE}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


class _Id(IntegerConverter):
    regex = "[0-9]{1,18}"  # what SQLite can hold


def create_app(archive: Archive, public_url: str | None = None) -> Flask:
    app = Flask(__name__)
    app.config.update(ARCHIVE=archive, MAX_CONTENT_LENGTH=MAX_SOURCE_BYTES + _ROOM_FOR_A_FORM)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.url_map.converters["id"] = _Id
    for part in (public_pages, entrant_pages, api):
        app.register_blueprint(part)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(commas="{:,}".format, percent="{:.1%}".format, moment=_moment)
    app.jinja_env.globals.update(
        league=archive.settings,
        visitor=site.visitor,
        form_key=site.form_key,
        address=lambda: (public_url or url_for("public.standings", _external=True)).rstrip("/"),
    )
    app.after_request(_add_headers)

    @app.errorhandler(PirateError)
    def refuse(error: PirateError) -> ResponseReturnValue:
        if isinstance(error, InputError) and not isinstance(error, StoreError):
            return _refusal(str(error), refusals.status_of(error))
        app.logger.error("%s", error)
        return _refusal("The league's database is out of order. Please tell the organiser.", 503)

    @app.errorhandler(HTTPException)
    def fail(error: HTTPException) -> ResponseReturnValue:
        return _refusal(_PLAINER.get(error.code, error.description), error.code)

    return app


def _refusal(message: Any, status: int | None) -> ResponseReturnValue:
    if request.path.startswith("/api/"):
        return {"error": message}, status or 500
    return render_template("refusal.html", message=message, status=status), status or 500


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "private, no-cache")
    return response


def _moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"
