"""Talking to a league's site, for an entrant's command line."""

import http.client
import json
import os
import time
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPRedirectHandler, Request, build_opener

from piratedsl.errors import InputError, PirateError
from piratedsl.league.uploads import Submission, Upload
from piratedsl.tournament.standings import SeatResult, Standing, Standings
from piratedsl.tournament.verdict import Scale

_REPLY_SECONDS = 60
_TRIAL_SECONDS = 300
_ASK_EVERY_SECONDS = 0.3
_MOST_BYTES = 2**26


class RemoteLeague:
    """A league that somebody else serves.

    RemoteLeague("https://example.org/league", token).submit("my_bot.py")
    """

    def __init__(self, url: str, token: str | None = None) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise InputError(
                f"{url} is neither a folder nor an address, which starts with http:// or https://"
            )
        self._url, self._token = url.rstrip("/"), (token or "").strip()
        if not (self._token.isascii() and self._token.isprintable()):
            raise InputError("that is not a token: a token is pirate_ and 40 letters and digits")

    def submit(self, file: str | os.PathLike[str], name: str | None = None) -> Submission:
        """Upload a bot and wait for its trial."""
        if not self._token:
            raise InputError("submitting needs your token: pass --token, or set PIRATEDSL_TOKEN")
        upload = Upload.read(file, name)
        query = urlencode({"name": upload.name, "filename": upload.filename})
        submission = self._submission(f"submissions?{query}", upload.source.encode())
        deadline = time.monotonic() + _TRIAL_SECONDS
        while submission.state == "pending" and time.monotonic() < deadline:
            time.sleep(_ASK_EVERY_SECONDS)
            submission = self._submission(f"submissions/{submission.id}")
        return submission

    def standings(self) -> Standings:
        try:
            return _standings(self._ask("standings"))
        except (KeyError, TypeError):
            raise self._no_league() from None

    def _submission(self, path: str, body: bytes | None = None) -> Submission:
        reply = self._ask(path, body)
        try:
            return Submission(*(reply[key] for key in ("id", "bot", "version", "state", "problem")))
        except (KeyError, TypeError):
            raise self._no_league() from None

    def _ask(self, path: str, body: bytes | None = None) -> Any:
        headers = {"Content-Type": "text/x-python; charset=utf-8"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        try:
            request = Request(f"{self._url}/api/{path}", body, headers)
            with build_opener(_StayPut).open(request, timeout=_REPLY_SECONDS) as response:
                return json.loads(response.read(_MOST_BYTES))
        except HTTPError as refusal:
            raise self._refused(refusal) from None
        except OSError as error:
            reason = getattr(error, "reason", error)
            raise PirateError(f"cannot reach {self._url}: {reason}") from None
        except (ValueError, http.client.HTTPException):
            raise self._no_league() from None

    def _refused(self, refusal: HTTPError) -> PirateError:
        if moved := refusal.headers.get("Location"):
            return InputError(f"{self._url} has moved: use {moved.partition('/api/')[0]}")
        kind = InputError if refusal.code < 500 else PirateError
        try:
            return kind(str(json.loads(refusal.read(_MOST_BYTES))["error"]))
        except (ValueError, KeyError, TypeError, OSError):
            return kind(
                f"{self._url} answered {refusal.code} {refusal.reason}. "
                "Is it the address of a league's Standings page?"
            )

    def _no_league(self) -> InputError:
        return InputError(f"{self._url} does not answer as a league does")


class _StayPut(HTTPRedirectHandler):
    """A token goes only to the address that was typed."""

    def redirect_request(self, *_redirect: object, **_more: object) -> None:
        return None


def _standings(data: dict[str, Any]) -> Standings:
    scale = Scale(*(data["scale"][key] for key in ("solo", "unit", "lower_is_better")))
    key = "mean" if scale.solo else "elo"
    same = ("games", "share", "faults", "withdrawn", "better_than_next")
    rows = tuple(
        Standing(
            *(row[name] for name in ("bot", key, f"{key}_low", f"{key}_high")),
            **{name: row[name] for name in same},
            cause=row.get("cause"),
        )
        for row in data["standings"]
    )
    seats = tuple(
        SeatResult(*(seat[name] for name in ("table", "seat", "games", "score", "bots")))
        for seat in data["seats"]
    )
    findings = tuple(data["verdict"].splitlines())
    return Standings(
        data["title"], scale, data["games"], rows, data["head_to_head"], seats, findings
    )
