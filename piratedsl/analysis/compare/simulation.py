"""Plays a block of games in a worker process, and adds up what their meters show."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from functools import lru_cache, partial

import numpy as np
from attrs import evolve, frozen

from piratedsl.analysis.compare.inputs import VariantSpec
from piratedsl.analysis.compare.instrumentation import Meters
from piratedsl.analysis.compare.lookahead.learning import BREADTH
from piratedsl.analysis.compare.lookahead.player import PATIENCE, Integers, Values, lookahead_for
from piratedsl.analysis.compare.results.estimates import Sums
from piratedsl.diagnostics import GameError
from piratedsl.engine.actions import Action
from piratedsl.engine.dice_streams import key_from
from piratedsl.engine.factory import native_engine
from piratedsl.engine.native.runners import BotRunner
from piratedsl.engine.native.structs import Run
from piratedsl.engine.outcomes import Outcomes
from piratedsl.engine.seats import Seat
from piratedsl.engine.view import View
from piratedsl.errors import InputError, PirateError
from piratedsl.ir import ranking
from piratedsl.ir.game import STEPS, Game
from piratedsl.players.faults.tracebacks import describe
from piratedsl.players.seating import BotLoadError, ready_bot
from piratedsl.players.spec import BotSpec
from piratedsl.workers.heartbeat import Heartbeat

STAND_OFFS = "stand-offs"
_FIRST_ROOM = 64  # turns in the log of an expression
_KEPT_WORDS = 2_000_000  # of finished games, at a time


class Matchup(Enum):
    STRONG = auto()  # in every seat
    ONE_STRONG = auto()  # against random play, from each seat in turn
    RANDOM = auto()


@frozen
class SimulationTask:
    subject: VariantSpec
    strong: BotSpec | Values
    lineup: Matchup
    seed: int
    deals: range


class _FinalStateRunner(BotRunner):
    """Plays one game at a time, so as to keep the state in which each ends."""

    ends_stand_offs = False  # its measures need a finished game
    ends: Integers
    before_each: Sequence[Callable[[], object]] = ()

    def _play(self, deals: range, outcomes: Outcomes) -> int:
        self.ends = np.empty((len(deals), len(self.state)), np.int64)
        state = np.frombuffer(self.state, np.int64)
        for number in range(len(deals)):
            for hook in self.before_each:
                hook()
            self.run.words[Run.GAMES] = number + 1
            if (status := super()._play(deals, outcomes)) or outcomes.faults:
                return status
            self.ends[number] = state
        return 0


@frozen
class _MeterSettings:
    """What a game is measured with. A block changes it if it turns out not to fit."""

    room: int = _FIRST_ROOM
    leads: bool = True


class _OutOfRoom(Exception):
    pass


def simulate_task(heartbeat: Heartbeat, block: SimulationTask) -> Sums:
    settings = _MeterSettings()
    while True:
        try:
            return _simulate(heartbeat, block, settings)
        except _OutOfRoom:
            settings = evolve(settings, room=8 * settings.room)
        except GameError as error:
            if error.endless or not settings.leads:
                raise
            settings = evolve(settings, leads=False)  # a ranking need make no sense before the end


@lru_cache(maxsize=4)
def _instrumented(
    game: Game, terms: tuple[tuple[str, ...], ...], settings: _MeterSettings
) -> tuple[Meters, _FinalStateRunner]:
    meters = Meters(game, terms[0], terms[1], settings.room, settings.leads)
    engine = native_engine(meters.game)
    return meters, _FinalStateRunner(engine, engine.code)


def _simulate(heartbeat: Heartbeat, block: SimulationTask, settings: _MeterSettings) -> Sums:
    subject, sums, game = block.subject, Sums(), block.subject.game
    asked = subject.terms.items()
    terms = tuple(tuple(t for q, t in asked if q.final == final) for final in (False, True))
    meters, runner = _instrumented(game, terms, settings)
    key = key_from("compare", block.seed, block.lineup.name)
    everyone = range(game.seats)
    seatings = {Matchup.STRONG: [everyone], Matchup.RANDOM: [range(0)]}.get(block.lineup)
    shares = np.zeros(len(block.deals))
    for strong in seatings or [range(seat, seat + 1) for seat in everyone]:
        seats = _seats(heartbeat, block, runner, strong)
        step = max(1, _KEPT_WORDS // meters.game.state_words)
        for first in range(0, len(block.deals), step):
            deals = block.deals[first : first + step]
            outcomes = runner.play(seats, key, deals, heartbeat.for_engine)
            for fault in outcomes.faults.values():
                raise _failure(block, fault.error)
            won = outcomes.places == 0
            if block.lineup is Matchup.STRONG:
                _add_up(sums, meters, runner.ends, outcomes)
                if isinstance(block.strong, Values):
                    sums.add_games(STAND_OFFS, runner.ends[:, STEPS] > PATIENCE)
            elif block.lineup is Matchup.RANDOM:
                sums.add_games("random_result", outcomes.results[:, 0])
            else:
                shares[first : first + step] += ranking.shares(won)[:, strong[0]] / game.seats
    if block.lineup is Matchup.ONE_STRONG:
        sums.add_games("skill", shares)
    return sums


def _seats(
    heartbeat: Heartbeat, block: SimulationTask, runner: _FinalStateRunner, strong: range
) -> list[Seat]:
    """Bots are loaded anew, so that none remembers these deals from another seat."""
    game, seats, hooks = block.subject.game, [], []
    rng = random.Random(repr((block.seed, block.lineup.name, block.deals, strong)))
    random.seed(rng.getrandbits(64))
    np.random.seed(rng.getrandbits(32))

    def at_random(_view: View, actions: Sequence[Action]) -> Action:
        return rng.choice(actions)

    def looking_ahead(_view: View, actions: Sequence[Action]) -> Action:
        return player.choose(runner.state, actions, rng.getrandbits(63))

    def start_game(seat: int, hook: Callable[[], object]) -> None:
        with _guarded(heartbeat, block, seat):
            hook()

    for seat in range(game.seats):
        if seat not in strong:
            seats.append(Seat(at_random))
        elif isinstance(block.strong, Values):
            (player := lookahead_for(game)).use(block.strong, BREADTH)
            seats.append(Seat(looking_ahead))
        else:
            timed = _guarded(heartbeat, block, seat)
            bot = ready_bot(block.strong, lambda: (block.subject.rules, game), timed)
            seats.append(Seat(bot.choose, random.Random(rng.getrandbits(64)), bot.pure_key))
            hooks += [partial(start_game, seat, bot.start_game)] if bot.start_game else []
    runner.before_each = hooks
    return seats


@contextmanager
def _guarded(heartbeat: Heartbeat, block: SimulationTask, seat: int) -> Iterator[None]:
    """Times a bot's loading or `start_game`, and names the variant if that fails."""
    try:
        with heartbeat.loading(seat):
            yield
    except BaseException as error:
        cause = error.cause if isinstance(error, BotLoadError) else error
        raise cause if isinstance(cause, PirateError) else _failure(block, cause) from None


def _failure(block: SimulationTask, error: BaseException) -> BaseException:
    if isinstance(block.strong, Values):
        return error
    cause = describe(error, block.strong.source)
    return InputError(f"{block.strong.label} failed in {block.subject.name}:\n{cause}")


def _add_up(sums: Sums, meters: Meters, ends: Integers, outcomes: Outcomes) -> None:
    counted = {"turns": meters.turns, "rolls": meters.rolls, "decisions": meters.decisions}
    for name, meter in counted.items():
        sums.add_games(name, ends[:, meters.words(meter)])
    for section, group in (("rules", meters.rules), ("actions", meters.actions)):
        for name, meter in group.items():
            sums.add_games((section, name), ends[:, meters.words(meter)])
    turns = ends[:, meters.words(meters.turns).start]
    for term, log in meters.logs.items():
        if turns.max() > meters.room:
            raise _OutOfRoom
        sums.add_values(
            term, ends[:, meters.words(log)][np.arange(log.size) < turns[:, None]], turns
        )
    for term, final in meters.finals.items():
        sums.add_values(term, ends[:, meters.words(final)].ravel(), np.full(len(ends), final.size))
    if meters.game.solo:
        sums.add_games("result", outcomes.results[:, 0])
        return
    won = outcomes.places == 0
    shares = ranking.shares(won)
    for seat in range(meters.game.seats):
        sums.add_games(f"seat_{seat}", shares[:, seat])
    sums.add_games("shared_wins", won.sum(axis=1) > 1)
    if meters.follows_leads:
        behind, rounds = ends[:, meters.words(meters.last_behind)], meters.words(meters.game.round)
        sums.add_games("lead_changes", ends[:, meters.words(meters.lead_changes)])
        sums.add_games("comebacks", ((shares == 1) & (2 * behind >= ends[:, rounds])).any(axis=1))
