"""A browser's session: the signed cookie that holds its token, and the guard on its forms."""

import hmac
import os
from datetime import timedelta

from flask import Blueprint, Flask, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask_wtf.csrf import CSRFError, CSRFProtect

from piratedsl.league.repository import Repository

_SIGNED_IN = timedelta(days=30)


class _Cookie(SecureCookieSessionInterface):
    """Follows the address at which the site is served."""

    def get_cookie_path(self, app: Flask) -> str:
        return url_for("public.standings").rstrip("/") or "/"

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def protect(app: Flask, repository: Repository, *, exempt: Blueprint) -> None:
    """Every POST outside `exempt` then needs the key from a page that this browser was given."""
    # Cookies ignore ports, so each league on a host needs its own name, and so does a backup.
    folder = os.fsencode(repository.database.path.resolve())
    own = hmac.digest(repository.secret("cookie name"), folder, "sha256").hex()[:12]
    app.session_interface = _Cookie()
    app.config.update(
        SECRET_KEY=repository.secret("sessions"),
        SESSION_COOKIE_NAME=f"league_{own}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=_SIGNED_IN,
        WTF_CSRF_FIELD_NAME="form_key",
        WTF_CSRF_TIME_LIMIT=None,  # a form may stay open while its bot is being written
        WTF_CSRF_SSL_STRICT=False,  # it would need the proxy to pass on the Host header
    )
    CSRFProtect(app).exempt(exempt)

    @app.before_request
    def refuse_other_origins() -> None:
        """A page on another port or subdomain could plant a cookie, and know its key."""
        origin = request.headers.get("Sec-Fetch-Site", "same-origin")
        guarded = request.method == "POST" and request.blueprint not in (None, exempt.name)
        if guarded and origin not in ("same-origin", "none"):
            raise CSRFError(origin)


def token() -> str | None:
    return session.get("token")


def sign_in(token: str) -> None:
    session.clear()  # so that a form key from before is void
    session.permanent, session["token"] = True, token


def sign_out() -> None:
    session.clear()
