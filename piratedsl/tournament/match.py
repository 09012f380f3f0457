"""Playing a block. All of this runs inside a worker process, beside the bots."""

import random
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise
from typing import Any, NoReturn

import attrs
import numpy as np

from piratedsl.engine.base import Outcomes, Seat
from piratedsl.engine.stand_off import StalledError
from piratedsl.language.diagnostics import GameError
from piratedsl.players.loading import LoadedBot, load_bot
from piratedsl.players.spec import BotSpec, UnfitBotError
from piratedsl.players.tracebacks import describe
from piratedsl.tournament.faults import Failure, ForfeitError, Spot, UnloadableError
from piratedsl.tournament.outcome import BlockResult
from piratedsl.tournament.schedule import Block
from piratedsl.tournament.stage import Stage
from piratedsl.tournament.tally import Tally
from piratedsl.tournament.workers.beacon import DEAL, NOBODY, ROTATION, Beacon
from piratedsl.tournament.workers.serve import take_printed

Choose = Callable[[Any, Any], Any]
_NEVER_ENDED = "The game never ended while this bot played:"


def try_loading(beacon: Beacon, stage: Stage, spec: BotSpec) -> BlockResult:
    try:
        _load(beacon, stage, 0, 0, 0, spec)
    except UnloadableError as error:
        return BlockResult(unloadable={0: error.traceback}, printed=take_printed())
    take_printed()
    return BlockResult()


def play_block(
    beacon: Beacon, stage: Stage, block: Block, specs: dict[int, BotSpec], forfeits: set[Spot]
) -> BlockResult | list[Failure]:
    """The result, or else the seats that made one of its games endless."""
    places, results, failures = [], [], dict[int, Failure]()
    stand_offs: list[Spot] = []
    for number in range(len(block.bots)):
        rotation = Rotation(beacon, stage, block, specs, number)
        try:
            parts = list(rotation.play(rotation.seat_bots(), forfeits, block.deals.stop))
        except UnloadableError as error:
            return BlockResult(unloadable={error.bot: error.traceback}, printed=take_printed())
        except StalledError as error:
            spots = (Spot(number, beacon.words[DEAL], seat) for seat in error.seats)
            return [Failure(spot, f"{_NEVER_ENDED}\n{error}") for spot in spots]
        except GameError as error:
            if not error.endless:
                raise
            cause = f"{_NEVER_ENDED}\n{error}"
            return [Failure(spot, cause) for spot in rotation.stallers(forfeits)]
        stand_offs += (Spot(number, deal, 0) for part in parts for deal in part.stand_offs)
        places.append(_joined([part.places for part in parts]))
        if len(block.bots) == 1:
            results.append(_joined([part.results for part in parts]))
        for part in parts:
            for seat, fault in sorted(part.faults.items(), key=lambda item: item[1].deal):
                bot = block.seating(number)[seat]
                if bot not in failures and not isinstance(fault.error, ForfeitError):
                    cause = describe(fault.error, specs[bot].source)
                    failures[bot] = Failure(Spot(number, fault.deal, seat), cause)
    tally, first = Tally.of(block, places, results, len(stand_offs)), min(stand_offs, default=None)
    return BlockResult(tally, failures, printed=take_printed(), stand_off=first)


@attrs.frozen
class Rotation:
    """A block's deals with the bots in one arrangement of seats."""

    beacon: Beacon
    stage: Stage
    block: Block
    specs: dict[int, BotSpec]
    number: int

    def seat_bots(self) -> list[Seat]:
        """Loads every bot anew, so that none remembers these deals from another seat."""
        self.beacon.words[ROTATION] = self.number
        _seed_globals(self.block.seed_for(self.number), self.specs.values())
        seats = []
        for seat, bot in enumerate(self.block.seating(self.number)):
            loaded = _load(self.beacon, self.stage, self.block.table, seat, bot, self.specs[bot])
            rng = random.Random(self.block.seed_for(self.number, seat))
            seats.append(Seat(_with_start_hook(loaded, self.beacon), rng, loaded.pure_key))
        return seats

    def play(self, seats: list[Seat], forfeits: Collection[Spot], stop: int) -> Iterator[Outcomes]:
        """The deals before `stop`, in as few pieces as the forfeits allow."""
        engine = self.stage.engine(self.block.table)
        special = {spot.deal for spot in forfeits if spot.rotation == self.number}
        cuts = {self.block.deals.start, stop, *special, *(deal + 1 for deal in special)}
        for first, last in pairwise(sorted(cut for cut in cuts if cut <= stop)):
            yield engine.play(
                self.without(forfeits, first, seats),
                key=self.block.dice_key,
                deals=range(first, last),
                beacon=self.beacon.for_engine,
            )

    def without(self, forfeits: Collection[Spot], deal: int, seats: list[Seat]) -> list[Seat]:
        return [
            Seat(_give_up, seat.rng, None) if Spot(self.number, deal, at) in forfeits else seat
            for at, seat in enumerate(seats)
        ]

    def stallers(self, forfeits: set[Spot]) -> list[Spot]:
        """Who is to blame for an endless game that the stand-off rule could not judge.

        If it is endless even with random play in every seat, the rules are, and that raises.
        """
        deal = self.beacon.words[DEAL]
        spots = [Spot(self.number, deal, seat) for seat in range(len(self.block.bots))]
        suspects = [spot for spot in spots if spot not in forfeits]

        def replay_without(*replaced: Spot) -> None:
            list(self.play(self.seat_bots(), {*forfeits, *replaced}, deal + 1))

        def ends_without(spot: Spot) -> bool:
            try:
                replay_without(spot)
            except StalledError:
                return False
            except GameError as error:
                if not error.endless:
                    raise
                return False
            return True

        replay_without(*suspects)
        return [spot for spot in suspects if ends_without(spot)] or suspects or spots


def _load(
    beacon: Beacon, stage: Stage, table: int, seat: int, bot: int, spec: BotSpec
) -> LoadedBot:
    beacon.loading(seat)
    try:
        loaded = load_bot(spec)
    except BaseException as error:
        if isinstance(error, UnfitBotError) and not spec.from_folder:
            raise
        raise UnloadableError(bot, describe(error, spec.source)) from None
    finally:
        beacon.loading(NOBODY)
    if loaded.prepare:
        loaded.prepare(stage.rules, stage.rules.tables(stage.players)[table])
    return loaded


def _seed_globals(seed: int, specs: Collection[BotSpec]) -> None:
    random.seed(seed)
    # Importing numpy.random takes time, so only bots that may use it pay.
    if any(spec.pickled or any("numpy" in s.text for s in spec.sources) for spec in specs):
        np.random.seed(seed % 2**32)


def _with_start_hook(bot: LoadedBot, beacon: Beacon) -> Choose:
    start_game, decide, words, playing = bot.start_game, bot.choose, beacon.words, -1
    if start_game is None:
        return decide

    def choose(view: Any, actions: Any) -> Any:
        nonlocal playing
        if playing != words[DEAL]:
            playing = words[DEAL]
            start_game()
        return decide(view, actions)

    return choose


def _give_up(_view: object, _actions: object) -> NoReturn:
    raise ForfeitError("It hung, crashed or never ended the game.")


def _joined(parts: list[Any]) -> Any:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
