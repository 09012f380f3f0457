"""Handing a league's trials and blocks to a pool of workers, and storing what comes back."""

import sys
import time
from collections.abc import Iterable, Iterator

from piratedsl.errors import InputError, PirateError
from piratedsl.league.bot_code import BotCode
from piratedsl.league.isolation.sandbox import readable_paths
from piratedsl.league.matches.context import MatchConfig, check_isolation
from piratedsl.league.matches.jobs import Report, play_fixture, try_out
from piratedsl.league.repository import Repository
from piratedsl.league.schedule import Fixture
from piratedsl.league.store import results, strikes, versions
from piratedsl.league.store.versions import State, Version
from piratedsl.output.progress import OnProgress, no_progress
from piratedsl.workers.factory import open_pool
from piratedsl.workers.pool import CallJob, Pool

_OPENING_BLOCKS = 3
_LOOK_SECONDS = 1.0
_NOTE_SECONDS = 60.0


def league_pool(jobs: int | None = None, scheduler: str | None = None) -> Pool:
    return open_pool(jobs, scheduler, preload=[play_fixture.__module__])


class Runner:
    """Any number may work on one league at once: the store counts each block a single time."""

    def __init__(self, repository: Repository, pool: Pool, trust_bots: bool) -> None:
        self._repository, self._database, self._pool = repository, repository.database, pool
        settings = repository.settings
        self._config = MatchConfig(
            repository.bundle, settings.players, settings.limits, not trust_bots
        )
        self._slow: set[int] = set()

    def check(self) -> None:
        """Refuse to go on where bots cannot be isolated, or could read the league's folder."""
        if self._config.isolated and sys.platform == "linux":
            database = self._database.path.resolve()
            for readable in set(database.parents).intersection(readable_paths()):
                raise InputError(f"Bots may read all of {readable}. Move the league out of it.")
        self._pool.run(CallJob(check_isolation, (self._config,)))

    def pending(self) -> list[Version]:
        with self._database.reading() as db:
            return versions.in_state(db, State.PENDING)

    def try_out(self, submissions: Iterable[Version]) -> None:
        with self._database.reading() as db:
            playing = versions.in_state(db, State.ACTIVE)
            house = [versions.entry(db, version) for version in playing if version.house]
            entries = {versions.entry(db, version): version for version in submissions}
        jobs = [CallJob(try_out, (self._config, entry, house)) for entry in entries]
        for job, (problem, games) in self._pool.map(jobs, ordered=False):
            with self._database.writing() as db:
                if versions.judge(db, entries[job.arguments[1]], problem):
                    for game in games:
                        results.keep_game(db, game)

    def play_opening(self, version: Version) -> None:
        """A newcomer's first few blocks, against house bots if it can, for a first rating."""
        field = self._field()

        def guests(fixture: Fixture) -> int:
            return sum(not field[bot].house for bot in fixture.block.bots)

        first = [
            fixture
            for fixture in self._repository.missing()
            if fixture.number == 0 and version.id in fixture.block.bots
            if field.keys() >= {*fixture.block.bots}
        ]
        for fixture in sorted(first, key=guests)[:_OPENING_BLOCKS]:
            report = self._pool.run(self._job(fixture, field))
            self._store(fixture, report, field)
            if report.strikes or report.slow:
                break
        self._repository.note_ratings()

    def play_missing(self, games: int | None = None, progress: OnProgress = no_progress) -> None:
        """Until nothing is missing, whatever is submitted or withdrawn meanwhile."""
        done, noted = 0, time.monotonic()
        while fixtures := self._repository.missing(games):
            field = self._field()
            total = done + sum(fixture.block.games for fixture in fixtures)
            jobs = (self._job(fixture, field) for fixture in self._in_turn(fixtures, field))
            for job, report in self._pool.map(jobs, ordered=False):
                self._store(job.arguments[1], report, field)
                done += report.tally.games if report.tally else 0
                progress(done, total)
                if time.monotonic() - noted > _NOTE_SECONDS:
                    self._repository.note_ratings()
                    noted = time.monotonic()
        if done:
            self._repository.note_ratings()

    def _in_turn(self, fixtures: list[Fixture], field: dict[int, BotCode]) -> Iterator[Fixture]:
        """Slow bots wait for the rest. It ends early when the plan has gone out of date."""
        queue = [(fixture, False) for fixture in fixtures]
        looked = time.monotonic()
        for fixture, has_waited in queue:
            if time.monotonic() - looked > _LOOK_SECONDS:
                if self._active() != field.keys():
                    return
                looked = time.monotonic()
            if not field.keys() >= {*fixture.block.bots}:
                return
            if has_waited or self._slow.isdisjoint(fixture.block.bots):
                yield fixture
            else:
                queue.append((fixture, True))

    def _job(self, fixture: Fixture, field: dict[int, BotCode]) -> CallJob[Report]:
        entries = {bot: field[bot] for bot in fixture.block.bots}
        return CallJob(play_fixture, (self._config, fixture, entries))

    def _store(self, fixture: Fixture, report: Report, field: dict[int, BotCode]) -> None:
        self._slow.update(report.slow)
        counted = [each for each in report.strikes if not field[each.version_id].house]
        if report.tally is None:
            last = report.strikes[-1]
            if (bot := field[last.version_id]).house:
                raise PirateError(f"The house bot {bot.name} cannot play:\n{last.problem}")
            # A block that is thrown away counts only against the bot that ended it.
            counted = [each for each in counted if each.version_id == bot.id]
        with self._database.writing() as db:
            if report.tally is None or results.add_block(db, fixture.number, report.tally):
                for game in report.games:
                    results.keep_game(db, game)
                for strike in counted:
                    strikes.add(db, strike)

    def _active(self) -> set[int]:
        with self._database.reading() as db:
            return {version.id for version in versions.in_state(db, State.ACTIVE)}

    def _field(self) -> dict[int, BotCode]:
        with self._database.reading() as db:
            active = versions.in_state(db, State.ACTIVE)
            return {version.id: versions.entry(db, version) for version in active}
