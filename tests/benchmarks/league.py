"""Isolated play against local play, and the cost of a newcomer.

python -m tests.benchmarks.league
"""

import tempfile
import time
from pathlib import Path

import attrs

from piratedsl.league.archive import Archive
from piratedsl.league.league import League
from piratedsl.league.runner import Runner, league_pool
from piratedsl.league.store import results
from tests.benchmarks.baseline import games_per_second
from tests.benchmarks.measure import REPEATS, one_core, report, seconds, tournament_speed
from tests.benchmarks.speed import PURE, unmarked
from tests.league.helpers import enter, holding, new_league


def league_speed(bots, games):
    """Games a second through the league's runner, from an empty database, with its worker warm."""
    with tempfile.TemporaryDirectory() as home, league_pool(1) as pool:

        def run(count):
            folder = tempfile.mkdtemp(dir=home)
            league = League.create(folder, "crows-nest", bots, lineup_games=count)
            Runner(Archive(folder), pool, trust_bots=False).play_missing()
            standings = league.standings()
            assert standings.games == count
            assert not any(row.faults for row in standings.rows)

        run(games // 10)
        return games / seconds(lambda: run(games))


def newcomer(size):
    """Seconds to submit one unmarked bot and play all its games, start-up included."""
    with tempfile.TemporaryDirectory() as home:
        folder, file = Path(home, "league"), Path(home, "newcomer.py")
        league = new_league(folder, lineup_games=20_000)
        for number in range(size - 2):
            enter(folder, f"bot {number}", holding(4 + number % 8, pure=number % 2))
        archive = Archive(folder)
        _copy_results_round(archive)
        before = league.standings().games
        file.write_text(holding(8))
        started = time.perf_counter()
        assert league.submit(file).accepted
        added = league.run().games - before
        return added, time.perf_counter() - started


def _copy_results_round(archive):
    """Gives every line-up the result of one real match: playing all 4,950 would take minutes."""
    fixtures = archive.missing()
    sample = new_league(archive.database.path.parent / "sample", lineup_games=20_000)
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
        baseline = max(games_per_second() for _ in range(REPEATS))
        report("baseline, games a second", f"{baseline:,.0f}")
        local = tournament_speed("crows-nest", PURE, 4_000_000)
        isolated = league_speed(PURE, 4_000_000)
        report("isolated @pure bots, games a second", f"{isolated:,.0f}")
        report("  against a local tournament", f"{isolated / local:.2f}x", "0.5x")
        called = league_speed(unmarked(folder), 300_000)
        report("isolated unmarked bots, against the baseline", f"{called / baseline:.1f}x", "1x")
    for size in (10, 100):
        games, taken = newcomer(size)
        report(f"adding a bot to a league of {size}: {games:,} games", f"{taken:.1f} s")


if __name__ == "__main__":
    main()
