"""The pages that anyone may read."""

import io

from flask import Blueprint, Response, render_template, send_file
from flask.typing import ResponseReturnValue

from piratedsl.league.refusals import NotFoundError
from piratedsl.league.store import results, versions
from piratedsl.league.web.boards import retold
from piratedsl.league.web.figures import Figures
from piratedsl.league.web.rulebook import rulebook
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
    return render_template("rules.html", book=rulebook(archive()))


@public_pages.get("/rules/my_bot.py")
def starter() -> ResponseReturnValue:
    return _download(rulebook(archive()).starter, "my_bot.py")


@public_pages.get("/rules/files/<name>")
def rule_file(name: str) -> ResponseReturnValue:
    files = rulebook(archive()).files
    if name not in files:
        raise NotFoundError("there is no such rule file")
    return _download(files[name], name)


def _download(text: str, filename: str) -> Response:
    content = io.BytesIO(text.encode())
    return send_file(content, "text/plain", as_attachment=True, download_name=filename)
