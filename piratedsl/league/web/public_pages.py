"""The pages that anyone may read."""

from flask import Blueprint, Response, render_template
from flask.typing import ResponseReturnValue

from piratedsl.authoring.starters import starter_bot
from piratedsl.league.store import results, versions
from piratedsl.league.web.boards import retold
from piratedsl.league.web.figures import Figures
from piratedsl.league.web.site import archive, visitor

public_pages = Blueprint("public", __name__)
_HISTORY_POINTS = 60


@public_pages.get("/")
def standings() -> ResponseReturnValue:
    now = archive().snapshot()
    return render_template(
        "standings.html",
        standings=now.standings,
        versions={version.bot: version for version in now.listed},
        figures=Figures.of(now.standings),
    )


@public_pages.get("/head-to-head")
def head_to_head() -> ResponseReturnValue:
    now = archive().snapshot()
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
    now = archive().snapshot()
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
    played = archive().rules
    return render_template(
        "rules.html", rules=played, bundle=played.bundle(), starter=starter_bot(played)
    )


@public_pages.get("/rules/my_bot.py")
def starter() -> ResponseReturnValue:
    return _download(starter_bot(archive().rules), "my_bot.py")


def _download(text: str, filename: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename={filename}"}
    return Response(text, mimetype="text/plain", headers=headers)
