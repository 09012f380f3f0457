"""Keeps other sites, and other host names, away from the studio."""

from flask import Flask, Response, abort, request

_HOSTS = ("127.0.0.1", "localhost")
_HEADERS = {
    # The editor writes its own style sheets into the page, with their icons as data.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; "
        "style-src 'self' 'unsafe-inline'; form-action 'none'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def guard(app: Flask) -> None:
    app.before_request(_refuse_strangers)
    app.after_request(_add_headers)


def _refuse_strangers() -> None:
    headers = request.headers
    host = headers.get("Host", "")
    # A site can point a name of its own at this machine, and would then count as the same origin.
    if host.partition(":")[0].lower() not in _HOSTS:
        abort(403, f"The studio answers only to {' and '.join(_HOSTS)}.")
    is_ours = headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    is_link = request.path == "/" and headers.get("Sec-Fetch-Dest") == "document"
    if headers.get("Origin", f"http://{host}") != f"http://{host}" or not (is_ours or is_link):
        abort(403, "The studio refuses requests from other sites.")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
