"""Saving games for `pirate-sim replay`. A game is recorded by playing its block again."""

import hashlib
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from piratedsl import cache
from piratedsl.engine.base import Seat
from piratedsl.errors import InputError, PirateError
from piratedsl.language.diagnostics import GameError
from piratedsl.output.files import write_whole
from piratedsl.players.spec import BotSpec
from piratedsl.tournament.faults import ForfeitError, Spot, UnloadableError
from piratedsl.tournament.jobs import why_lost
from piratedsl.tournament.ledger import Scene
from piratedsl.tournament.match import Rotation
from piratedsl.tournament.options import DEFAULT_RECORD_GAMES, Options
from piratedsl.tournament.outcome import BlockResult
from piratedsl.tournament.schedule import Block, Schedule
from piratedsl.tournament.stage import Stage
from piratedsl.tournament.workers.beacon import CALLS, NOBODY, Beacon
from piratedsl.tournament.workers.pool import Pool
from piratedsl.tournament.workers.worker import Limits, Worker, WorkerLostError


@attrs.frozen
class Retake:
    """The job that records one game. It gives None if the bots will not play it again."""

    stage: Stage
    scene: Scene
    specs: dict[int, BotSpec]
    limits: Limits
    giving_up: tuple[int, str] | None = None  # at which call of a bot, and why

    def __call__(self, worker: Worker) -> str | None:
        scene = self.scene
        # The bot plays once more, so that the record runs up to the decision that was fatal.
        others = tuple(spot for spot in scene.forfeits if spot != scene.spot)
        retake = attrs.evolve(self, scene=attrs.evolve(scene, forfeits=others))
        for _ in range(2):
            try:
                return worker.watch(self.limits, _record, retake)
            except WorkerLostError as lost:
                if lost.moment.loading != NOBODY or lost.moment.deal != scene.spot.deal:
                    break
                retake = attrs.evolve(
                    retake, giving_up=(lost.moment.calls, why_lost(lost, self.limits))
                )
            except GameError:  # endless with the bot in it, so the stand-in plays all of it
                retake = self
        return None


def _record(beacon: Beacon, retake: Retake) -> str | None:
    block, forfeits, spot = retake.scene.block, retake.scene.forfeits, retake.scene.spot
    rotation = Rotation(beacon, retake.stage, block, retake.specs, spot.rotation)
    try:
        seats = rotation.seat_bots()
    except UnloadableError:
        return None
    list(rotation.play(seats, forfeits, spot.deal))  # brings the bots' memory up to this game
    seats = rotation.without(forfeits, spot.deal, seats)
    if retake.giving_up:
        seats[spot.seat] = _giving_up(seats[spot.seat], beacon, *retake.giving_up)
    beacon.words[CALLS] = 0
    engine = retake.stage.engine(block.table)
    trace = engine.trace(seats, block.dice_key, spot.deal, beacon.for_engine)
    names = [retake.specs[bot].label for bot in block.seating(spot.rotation)]
    return _text_of(retake.stage, block.table, names, trace)


def _text_of(stage: Stage, table: int, names: list[str], trace: Any) -> str:
    return ""


def _giving_up(seat: Seat, beacon: Beacon, call: int, reason: str) -> Seat:
    def choose(view: Any, actions: Any) -> object:
        if beacon.words[CALLS] == call:
            raise ForfeitError(reason)
        return seat.choose(view, actions)

    return attrs.evolve(seat, choose=choose)


@attrs.define
class Recorder:
    pool: Pool
    stage: Stage
    field: Sequence[BotSpec]
    limits: Limits
    options: Options
    _scenes: list[Scene] = attrs.field(factory=list)

    def __attrs_post_init__(self) -> None:
        if folder := self.options.record:
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(f"{folder}: cannot make this folder: {error.strerror}.") from None

    def consider(self, block: Block, result: BlockResult, schedule: Schedule) -> None:
        """Picks the first games of the run, a few from each line-up."""
        wanted = self.options.record_games or DEFAULT_RECORD_GAMES
        if self.options.record and result.tally and len(self._scenes) < wanted:
            seats = sum(table.seats * len(table.lineups) for table in schedule.tables)
            self._scenes += [
                Scene(block, result.forfeits, Spot(rotation, deal, 0))
                for deal in block.deals[: -(-wanted // seats)]
                for rotation in range(len(block.bots))
            ][: wanted - len(self._scenes)]

    def save_games(self) -> None:
        """Numbers the files after those already in the folder."""
        if folder := self.options.record:
            paths = (folder / f"game-{number:04}.yaml" for number in range(1, 10**9))
            free = (path for path in paths if not path.exists())
            for text in filter(None, self._texts(self._scenes)):
                write_whole(next(free), text)

    def save_faults(self, scenes: Mapping[int, Scene]) -> dict[int, str]:
        """The file of each bot's first faulted game."""
        folder = (self.options.out or self.options.record or cache.folder()) / "faults"
        paths = {}
        for bot, text in zip(scenes, self._texts(list(scenes.values())), strict=True):
            if text:
                path = folder / f"{hashlib.sha256(ascii(text).encode()).hexdigest()[:12]}.yaml"
                try:
                    folder.mkdir(parents=True, exist_ok=True)
                    write_whole(path, text)
                    paths[bot] = str(path)
                except (OSError, PirateError) as error:
                    warnings.warn(f"cannot save a faulted game: {error}", stacklevel=1)
        return paths

    def _texts(self, scenes: Sequence[Scene]) -> list[str | None]:
        retakes = [
            Retake(
                self.stage, scene, {bot: self.field[bot] for bot in scene.block.bots}, self.limits
            )
            for scene in scenes
        ]
        return [text for _, text in self.pool.map(retakes)] if retakes else []
