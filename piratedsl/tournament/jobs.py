"""A tournament's jobs. They run beside a worker process, and outlive the bots that kill it."""

import re
from collections import Counter
from traceback import FrameSummary

import attrs

from piratedsl.players.spec import BotSpec
from piratedsl.players.tracebacks import is_ours, with_frames
from piratedsl.tournament.faults import STRIKES, Failure, Spot
from piratedsl.tournament.match import play_block, try_loading
from piratedsl.tournament.outcome import BlockResult
from piratedsl.tournament.schedule import Block
from piratedsl.tournament.stage import Stage
from piratedsl.tournament.workers.beacon import NOBODY
from piratedsl.tournament.workers.worker import Limits, Worker, WorkerLostError, ending

_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)


@attrs.frozen
class Audition:
    """Loads one bot."""

    stage: Stage
    spec: BotSpec
    limits: Limits

    def __call__(self, worker: Worker) -> BlockResult:
        try:
            return worker.watch(self.limits, try_loading, self.stage, self.spec)
        except WorkerLostError as lost:
            return BlockResult(unloadable={0: explain(lost, self.spec, self.limits)})


@attrs.frozen
class Match:
    """Plays one block. A game in which a bot kills the worker is forfeited, and play restarts."""

    stage: Stage
    block: Block
    specs: dict[int, BotSpec]
    limits: Limits
    ends_sweep: bool = False

    def __call__(self, worker: Worker) -> BlockResult:
        forfeits: list[Failure] = []
        result = BlockResult()
        while max(Counter(map(self._culprit, forfeits)).values(), default=0) < STRIKES:
            attempt = self._attempt(worker, {forfeit.spot for forfeit in forfeits})
            if isinstance(attempt, BlockResult):
                result = attempt
                break
            forfeits += attempt
        failures = sorted([*forfeits, *result.failures.values()], reverse=True)
        return attrs.evolve(
            result,
            failures={self._culprit(failure): failure for failure in failures},
            forfeits=tuple(forfeit.spot for forfeit in forfeits),
        )

    def _attempt(self, worker: Worker, forfeits: set[Spot]) -> BlockResult | list[Failure]:
        try:
            return worker.watch(
                self.limits, play_block, self.stage, self.block, self.specs, forfeits
            )
        except WorkerLostError as lost:
            moment = lost.moment
            seat = moment.seat if moment.loading == NOBODY else moment.loading
            bot = self.block.seating(moment.rotation)[seat]
            cause = explain(lost, self.specs[bot], self.limits)
            if moment.loading != NOBODY:
                return BlockResult(unloadable={bot: cause})
            return [Failure(Spot(moment.rotation, moment.deal, seat), cause)]

    def _culprit(self, failure: Failure) -> int:
        return self.block.seating(failure.spot.rotation)[failure.spot.seat]


def why_lost(lost: WorkerLostError, limits: Limits) -> str:
    if not lost.late:
        return f"It ended its process, with {ending(lost.exit_code)}."
    if lost.moment.loading == NOBODY:
        return f"It took more than the time limit of {limits.decision:g} s for one decision."
    return f"It took more than the start-up limit of {limits.startup:g} s to load."


def explain(lost: WorkerLostError, spec: BotSpec, limits: Limits) -> str:
    """Where the bot was when its process ended, and why it ended."""
    lines = {source.path: source.text.split("\n") for source in spec.sources}
    frames = []
    for path, number, name in reversed(_FRAME.findall(lost.stack)):
        if not is_ours(path) and path != "<string>":
            line = "".join(lines.get(path, [])[int(number) - 1 : int(number)])
            frames.append(FrameSummary(path, int(number), name, line=line or None))
    return with_frames(frames, why_lost(lost, limits))
