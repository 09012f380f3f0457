"""Recording a game, by playing its block again."""

from typing import Any

import attrs

from piratedsl.engine.base import Seat
from piratedsl.engine.stand_off import StalledError
from piratedsl.language.diagnostics import GameError
from piratedsl.players.spec import BotSpec
from piratedsl.players.tracebacks import describe
from piratedsl.records.record import RecordedGame
from piratedsl.tournament.faults import ForfeitError, UnloadableError
from piratedsl.tournament.jobs import why_lost
from piratedsl.tournament.ledger import Scene
from piratedsl.tournament.match import Rotation
from piratedsl.tournament.stage import Stage
from piratedsl.tournament.workers.beacon import CALLS, NOBODY, Beacon
from piratedsl.tournament.workers.worker import Limits, Worker, WorkerLostError


@attrs.frozen
class Retake:
    """The job that records one game. It gives None if the bots will not play it again."""

    stage: Stage
    scene: Scene
    specs: dict[int, BotSpec]
    limits: Limits
    giving_up: tuple[int, str] | None = None  # at which call of a bot, and why

    def __call__(self, worker: Worker) -> RecordedGame | None:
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
            except (GameError, StalledError):
                # It is endless with the bot in it, so the stand-in plays all of it.
                retake = self
        return None


def _record(beacon: Beacon, retake: Retake) -> RecordedGame | None:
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
    specs = [retake.specs[bot] for bot in block.seating(spot.rotation)]
    names = [spec.label for spec in specs]
    faults = {
        seat: describe(fault.error, specs[seat].source) for seat, fault in trace.faults.items()
    }
    return RecordedGame.from_trace(trace, names, retake.stage.players, block.table + 1, faults)


def _giving_up(seat: Seat, beacon: Beacon, call: int, reason: str) -> Seat:
    def choose(view: Any, actions: Any) -> object:
        if beacon.words[CALLS] == call:
            raise ForfeitError(reason)
        return seat.choose(view, actions)

    return attrs.evolve(seat, choose=choose)
