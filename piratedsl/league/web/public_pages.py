"""The pages that anyone may read."""

import io
import shlex
from functools import lru_cache
from typing import Any

from flask import Blueprint, Response, render_template, send_file
from flask.typing import ResponseReturnValue

from piratedsl.authoring.explain import explain
from piratedsl.authoring.starters import starter_bot
from piratedsl.league.archive import Archive
from piratedsl.league.refusals import NotFoundError
from piratedsl.league.store import results, versions
from piratedsl.league.web.boards import retold
from piratedsl.league.web.figures import Figures
from piratedsl.league.web.site import archive, snapshot, visitor

public_pages = Blueprint("public", __name__)
_HISTORY_POINTS = 60


@public_pages.get("/")
def standings() -> ResponseReturnValue:
    now = snapshot()
    return render_template(
        "standings.html",
        standings=now.standings,
        versions={version.bot: version for version in now.listed},
        figures=Figures.of(now.standings),
    )


@public_pages.get("/head-to-head")
def head_to_head() -> ResponseReturnValue:
    now = snapshot()
    return render_template(
        "head_to_head.html",
        standings=now.standings,
        versions={version.bot: version for version in now.listed},
    )


@public_pages.get("/bots/<id:number>")
def bot(number: int) -> ResponseReturnValue:
    with archive().database.reading() as db:
        every = versions.of_bot(db, number)
        history, games = results.past_ratings(db, number), results.appearances(db, number)
    now = snapshot()
    current = next((each for each in now.listed if each.bot_id == number), None)
    recent = history[-_HISTORY_POINTS:]
    return render_template(
        "bot.html",
        bot=every[-1],
        mine=every[-1].belongs_to(visitor()),
        row=current and now.row(current),
        every=[(version, now.latest_rating(version, history)) for version in reversed(every)],
        numbers={version.id: version.number for version in every},
        history=recent,
        games=games,
        figures=Figures.of(now.standings),
        axis=Figures.of(now.standings, recent),
    )


@public_pages.get("/games/<id:number>")
def replay(number: int) -> ResponseReturnValue:
    with archive().database.reading() as db:
        game = results.game(db, number)
        seated = [versions.find(db, version) for version in game.versions]
    own = [text for seat, text in game.problems.items() if seated[seat].belongs_to(visitor())]
    return render_template(
        "replay.html", number=number, seated=seated, game=retold(game.record), problems=own
    )


@public_pages.get("/games/<id:number>.yaml")
def record(number: int) -> ResponseReturnValue:
    with archive().database.reading() as db:
        return _download(results.game(db, number).record, f"game-{number}.yaml")


@public_pages.get("/rules")
def rules() -> ResponseReturnValue:
    return render_template("rules.html", **_rulebook(archive()))


@public_pages.get("/rules/my_bot.py")
def starter() -> ResponseReturnValue:
    return _download(_rulebook(archive())["starter"], "my_bot.py")


@public_pages.get("/rules/files/<id:number>")
def rule_file(number: int) -> ResponseReturnValue:
    for file in _rulebook(archive())["files"][number : number + 1]:
        return _download(file["text"], file["name"])
    raise NotFoundError(f"there is no rule file {number}")


@lru_cache(maxsize=1)
def _rulebook(league: Archive) -> dict[str, Any]:
    played, players = league.rules, league.settings.players
    files = played.bundle()["files"]
    flags = [files[-1]["name"], *(f"--set={name}={text}" for name, text in played.settings.items())]
    source = shlex.join(flags if players == played.players[0] else [*flags, f"--players={players}"])
    return {
        "explained": explain(played, players=players),
        "files": files,
        "source": source,
        "starter": starter_bot(played, source=source),
    }


def _download(text: str, filename: str) -> Response:
    content = io.BytesIO(text.encode())
    return send_file(content, "text/plain", as_attachment=True, download_name=filename)
