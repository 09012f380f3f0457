"""Isolated play against local play, and the cost of a newcomer.

python -m tests.benchmarks.league
"""

import os
import tempfile
import time
from pathlib import Path

import attrs

from piratedsl.league.archive import Archive
from piratedsl.league.client import RemoteLeague
from piratedsl.league.runner import Runner, league_pool
from piratedsl.league.store import results
from tests.benchmarks.baseline import games_per_second
from tests.benchmarks.measure import one_core, report, seconds, tournament_speed
from tests.benchmarks.speed import PURE, unmarked
from tests.league.helpers import enter, holding, new_league, served, tokens_for

LINEUP_GAMES = 12_000  # about what `league init` chooses for Crow's Nest
BASELINE_GAMES = 30_000  # timed here by the wall clock, as the league's processes must be


def league_speed(bots, games):
    """Games a second through the league's runner, from an empty database, with its worker warm."""
    with tempfile.TemporaryDirectory() as home, league_pool(1) as pool:

        def run(count):
            folder = tempfile.mkdtemp(dir=home)
            league = new_league(Path(folder), house=bots, lineup_games=count)
            Runner(Archive(folder), pool, trust_bots=False).play_missing()
            standings = league.standings()
            assert standings.games == count
            assert not any(row.faults for row in standings.rows)

        run(games // 10)
        return games / seconds(lambda: run(games))


def newcomer(size):
    """Uploads one unmarked bot to a served league.

    Gives its games, and the seconds until the site shows a rating and until it shows them all.
    """
    with tempfile.TemporaryDirectory() as home:
        folder, file = Path(home, "league"), Path(home, "newcomer.py")
        [token] = tokens_for(new_league(folder, lineup_games=LINEUP_GAMES), "Anne")
        for number in range(size - 2):
            enter(folder, f"bot {number}", holding(4 + number % 8, pure=number % 2))
        _copy_results_round(Archive(folder))
        file.write_text(holding(8))
        games = size * LINEUP_GAMES
        with served(folder, "--jobs", str(os.cpu_count())) as (url, _):
            site, started = RemoteLeague(url, token), time.perf_counter()

            def seconds_until(played):
                while site.standings()["newcomer"].games < played:
                    time.sleep(0.5)
                return time.perf_counter() - started

            assert site.submit(file).accepted
            return games, seconds_until(1), seconds_until(games)


def _copy_results_round(archive):
    """Gives every line-up the result of one real match: playing all 4,950 would take minutes."""
    fixtures = archive.missing()
    sample = new_league(archive.database.path.parent / "sample", lineup_games=LINEUP_GAMES)
    sample.run()
    with Archive(archive.database.path.parent / "sample").database.reading() as db:
        [tally] = results.tallies(db, [1])
    with archive.database.writing() as db:
        for fixture in fixtures:
            if fixture.number == 0:
                results.add_block(db, 0, attrs.evolve(tally, lineup=fixture.block.bots))
    assert not archive.missing()


def main():
    with one_core(), tempfile.TemporaryDirectory() as folder:
        baseline = BASELINE_GAMES / seconds(lambda: games_per_second(BASELINE_GAMES))
        report("baseline, games a second", f"{baseline:,.0f}")
        local = tournament_speed("crows-nest", PURE, 4_000_000)
        isolated = league_speed(PURE, 4_000_000)
        report("isolated @pure bots, games a second", f"{isolated:,.0f}")
        report("  against a local tournament", f"{isolated / local:.2f}x", "0.5x")
        called = league_speed(unmarked(folder), 300_000)
        report("isolated unmarked bots, against the baseline", f"{called / baseline:.1f}x", "1x")
    for size in (10, 100):
        games, rated, finished = newcomer(size)
        report(f"adding a bot to a league of {size}: first rating", f"{rated:.1f} s", "60 s")
        report(f"  all its {games:,} games", f"{finished:.1f} s")


if __name__ == "__main__":
    main()
