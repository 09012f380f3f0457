"""One tournament, from the bots' auditions to the standings."""

import secrets
import warnings
from collections.abc import Generator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from itertools import chain

import attrs

from piratedsl.errors import InputError
from piratedsl.language.rules import Rules
from piratedsl.output.progress import OnProgress
from piratedsl.players.spec import BotSpec, UnfitBotError
from piratedsl.tournament import sizing
from piratedsl.tournament.interruption import Interrupted
from piratedsl.tournament.jobs import Audition, Match
from piratedsl.tournament.journal import Journal
from piratedsl.tournament.ledger import Ledger
from piratedsl.tournament.options import (
    DEFAULT_MARGIN,
    DEFAULT_MAX_GAMES,
    DEFAULT_MIN_GAMES,
    Options,
)
from piratedsl.tournament.outcome import BlockResult
from piratedsl.tournament.purity import warn_of_impurity
from piratedsl.tournament.recording import Recorder
from piratedsl.tournament.schedule import Block, Schedule, derive
from piratedsl.tournament.sequential import Decision
from piratedsl.tournament.stage import Stage
from piratedsl.tournament.standings import Standings, fit
from piratedsl.tournament.verdict import Scale
from piratedsl.tournament.workers.pool import Pool
from piratedsl.tournament.workers.worker import Limits


class Run:
    def __init__(
        self, pool: Pool, rules: Rules, stage: Stage, field: Sequence[BotSpec], options: Options
    ) -> None:
        self._pool, self._rules, self._options = pool, rules, options
        self._stage, self._tables = stage, rules.tables(stage.players)
        self._scale = Scale.of(self._tables[0])
        self._limits = Limits.of(options.time_limit, options.startup_limit)
        self._ledger = Ledger(field)
        self._recorder = Recorder(pool, rules, self._stage, field, self._limits, options)
        self._journal: Journal | None = None
        self._seed = secrets.randbelow(10**9) if options.seed is None else options.seed
        self._check_field()

    def play(self, survey: Future[tuple[float, list[str]]], report: OnProgress) -> Standings:
        with ExitStack() as stack:
            if self._options.out:
                self._journal = stack.enter_context(closing(Journal(self._options.out)))
            try:
                decisions, notes = survey.result()
                for note in notes:
                    warnings.warn(note, stacklevel=1)
                self._audition()
                if self._journal:  # only now, so that a mistyped command claims no folder
                    self._claim(self._journal)
                if self._options.until_decided:
                    self._play_until_decided(decisions, report)
                else:
                    self._play_all(decisions, report)
                self._recorder.save_games()
                standings = self._standings(self._recorder.save_faults(self._ledger.scenes))
                record = self._recorder.save_stand_off(self._ledger.stand_off)
                return attrs.evolve(standings, stand_off_record=record)
            except KeyboardInterrupt:
                raise Interrupted(attrs.evolve(self._standings({}), complete=False)) from None

    def _check_field(self) -> None:
        field = self._ledger.field
        if self._options.until_decided and len(field) != 2:
            raise InputError("--until-decided takes two bots: the challenger, then the champion.")
        sized = self._options.margin or self._options.bounds
        if self._options.until_decided and self._scale.solo and not sized:
            raise InputError(f"In a solo game, give --margin in {self._scale.unit}, or --bounds.")
        for bot, spec in enumerate(field):
            try:
                spec.check(self._rules.name, self._rules.names)
            except UnfitBotError as error:
                if not spec.from_folder:
                    raise
                self._ledger.turn_away(bot, str(error))

    def _claim(self, journal: Journal) -> None:
        from piratedsl.players.fingerprints import fingerprints  # cloudpickle is slow to import

        options = self._options
        if options.seed is None:
            self._seed = journal.run.get("seed", self._seed)
        stopping_rule = options.until_decided, options.margin, options.min_games
        journal.claim(
            {
                "rules": self._rules.digest,
                "bots": fingerprints(self._ledger.field, journal.run.get("bots", ())),
                "seed": self._seed,
                "number of players": self._stage.players,
                "number of games": options.games,
                "stopping rule": [*stopping_rule, *(options.bounds or ())],
                "time limits": list(attrs.astuple(self._limits)),
            }
        )

    def _audition(self) -> None:
        bots = self._ledger.active
        auditions = [Audition(self._stage, self._ledger.field[bot], self._limits) for bot in bots]
        for bot, (_, result) in zip(bots, self._pool.map(auditions), strict=True):
            for traceback in result.unloadable.values():
                self._ledger.turn_away(bot, traceback)
            self._ledger.hear(result.printed)
        loadable = [self._ledger.field[bot] for bot in self._ledger.active]
        warn_of_impurity(self._pool, self._stage, loadable, self._limits)

    def _play_all(self, decisions: float, report: OnProgress) -> None:
        """The games that withdrawals take away are made up for, on new dice."""
        ledger, game, seed = self._ledger, self._tables[0], self._seed
        wanted = self._options.games or sizing.default_games(decisions, game.size, game.seats)
        while ledger.active and (missing := wanted - ledger.games) > 0:
            schedule = self._plan(missing, sizing.first_block(missing), decisions, seed)
            total = ledger.games + schedule.games
            for _ in self._play(schedule):
                report(ledger.games, total)
            seed = derive("make up", seed)

    def _play_until_decided(self, decisions: float, report: OnProgress) -> None:
        least = self._options.min_games or DEFAULT_MIN_GAMES
        most = self._options.games or DEFAULT_MAX_GAMES
        if self._ledger.withdrawn:
            return
        schedule = self._plan(most, sizing.first_block(8 * least), decisions, self._seed)
        with closing(self._play(schedule)) as blocks:
            for ends_sweep in blocks:
                report(self._ledger.games, None)
                decision = self._decision() if ends_sweep and self._ledger.games >= least else None
                if decision and decision.outcome != "undecided":
                    return

    def _plan(self, games: int, first_block: int, decisions: float, seed: int) -> Schedule:
        seats, largest = [table.seats for table in self._tables], sizing.largest_block(decisions)
        return Schedule.plan(self._ledger.active, seats, games, seed, first_block, largest)

    def _play(self, schedule: Schedule) -> Generator[bool, None, None]:
        """After entering each block, yields whether it ends a sweep."""
        with closing(self._results(schedule)) as results:
            for block, ends_sweep, result in results:
                self._ledger.enter(block, result)
                self._recorder.consider(block, result, schedule)
                yield ends_sweep

    def _results(
        self, schedule: Schedule
    ) -> Generator[tuple[Block, bool, BlockResult], None, None]:
        """The saved results, which always come first in the schedule, and then new ones."""
        journal, ledger = self._journal, self._ledger
        blocks = (entry for entry in schedule.blocks() if ledger.wants(entry[0]))
        for block, ends_sweep in blocks:
            if saved := journal and journal.find(block):
                yield block, ends_sweep, saved
                continue
            matches = (self._match(*entry) for entry in chain([(block, ends_sweep)], blocks))
            with closing(self._pool.map(matches, lambda job: ledger.wants(job.block))) as played:
                for match, result in played:
                    if journal:
                        journal.save(match.block, result)
                    yield match.block, match.ends_sweep, result
            return

    def _match(self, block: Block, ends_sweep: bool) -> Match:
        specs = {bot: self._ledger.field[bot] for bot in block.bots}
        return Match(self._stage, block, specs, self._limits, ends_sweep)

    def _decision(self) -> Decision | None:
        ledger = self._ledger
        if not self._options.until_decided or ledger.withdrawn or not ledger.tallies:
            return None
        ratings = fit(ledger.tallies.values(), self._scale)
        if len(ratings.index) < 2:
            return None
        lead, error = ratings.difference(0, 1)
        challenger, champion = (spec.label for spec in ledger.field)
        lower, upper = self._options.bounds or (0.0, self._options.margin or DEFAULT_MARGIN)
        return Decision(challenger, champion, upper - lower, self._scale.sign * lead, error, lower)

    def _standings(self, records: dict[int, str]) -> Standings:
        players = self._stage.players
        title = self._rules.name if players == 1 else f"{self._rules.name}, {players} players"
        standings = self._ledger.standings(title, self._scale, records)
        return attrs.evolve(standings, seed=self._seed, decision=self._decision())
