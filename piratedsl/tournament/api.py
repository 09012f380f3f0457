"""The library's way to run a tournament."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from piratedsl.output.progress import progress_bar
from piratedsl.tournament.jobs.game_setup import GameSetup
from piratedsl.tournament.options import Options
from piratedsl.workers.factory import open_pool
from piratedsl.workers.pool import CallJob, Pool

if TYPE_CHECKING:
    from piratedsl.language.rules import Rules
    from piratedsl.players.finding import BotLike, Bots
    from piratedsl.ratings.standings import Standings


def run_tournament(
    rules: Rules | str | Path,
    bots: Bots | BotLike | None = None,
    *,
    players: int | None = None,
    games: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    engine: str = "native",
    scheduler: str | None = None,
    time_limit: float | None = None,
    startup_limit: float | None = None,
    until_decided: bool = False,
    margin: float | None = None,
    min_games: int | None = None,
    out: str | PathLike[str] | None = None,
    record: str | PathLike[str] | None = None,
    record_games: int | None = None,
    progress: bool = False,
    bounds: tuple[float, float] | None = None,
) -> Standings:
    """Play a round robin and rate the bots. The keywords are the flags of `pirate-sim tourney`.

    A bot is what `--bot` takes, a `choose` function, a `Bot` or a `Bot` subclass. A dict gives
    them labels.

        print(run_tournament("crows-nest", {"mine": choose, "rival": "hold:at=8"}))
    """
    options = Options(
        players=players,
        games=games,
        seed=seed,
        engine=engine,
        time_limit=time_limit,
        startup_limit=startup_limit,
        until_decided=until_decided,
        margin=margin,
        bounds=bounds,
        min_games=min_games,
        out=None if out is None else Path(out),
        record=None if record is None else Path(record),
        record_games=record_games,
    )
    with open_pool(jobs, scheduler) as pool:
        return run_on(pool, rules, bots, options, progress)


def run_on(
    pool: Pool,
    rules: Rules | str | Path,
    bots: Bots | BotLike | None,
    options: Options,
    progress: bool = False,
) -> Standings:
    """The same on an open pool, whose workers keep their engines from one run to the next."""
    # Each import comes as late as it can, so that a worker starts and compiles meanwhile.
    from piratedsl.language.rules import load_rules

    loaded = load_rules(rules)
    setup = GameSetup.of(loaded, options.players, options.engine)
    survey = pool.start(CallJob(setup.survey))

    from piratedsl.players.finding import find_field
    from piratedsl.tournament.coordinator import Tournament

    run = Tournament(pool, loaded, setup, find_field(bots, loaded), options)
    with progress_bar("games", progress) as report:
        return run.play(survey, report)
