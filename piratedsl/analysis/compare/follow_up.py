"""What is looked into once the games are played: unused pieces, and stand-offs."""

import contextlib
import hashlib
from collections.abc import Sequence

from attrs import evolve

from piratedsl import cache
from piratedsl.analysis.compare.planning import VariantPlan
from piratedsl.analysis.compare.play.bot_games import record_stand_off
from piratedsl.analysis.compare.play.jobs import TaskJob
from piratedsl.analysis.compare.play.tasks import Matchup
from piratedsl.analysis.compare.reach import impossible
from piratedsl.analysis.compare.results.variant import Variant
from piratedsl.errors import PirateError
from piratedsl.output.files import write_whole
from piratedsl.records.record import Record
from piratedsl.records.writing import record_text
from piratedsl.workers.pool import CallJob, Pool
from piratedsl.workers.supervisor import TimeLimits

_MOST_MEMORY = 0.05  # gigabytes, for a proof


def with_proofs(pool: Pool, plan: VariantPlan, variant: Variant, memory: float) -> Variant:
    """Moves from `unused` to `impossible` the rules and actions that no play can reach."""
    pieces = [(section, name) for section, names in variant.unused.items() for name in names]
    if not pieces:
        return variant
    arguments = plan.subject.written, plan.subject.players, pieces, min(memory, _MOST_MEMORY)
    proved = pool.run(CallJob(impossible, arguments))

    def those(are_proved: bool) -> dict[str, list[str]]:
        return {
            section: [name for name in names if ((section, name) in proved) == are_proved]
            for section, names in variant.unused.items()
        }

    return evolve(variant, unused=those(False), impossible=those(True))


def saved_stand_off(
    pool: Pool, plan: VariantPlan, seed: int, deals: Sequence[int], allowed: TimeLimits
) -> str | None:
    """The path of a record, in the cache folder, of one of these deals."""
    for deal in deals:
        task = plan.task(Matchup.STRONG, seed, range(deal, deal + 1))
        if game := pool.run(TaskJob(record_stand_off, task, allowed)):
            text = record_text(Record(plan.subject.written, [game]))
            name = f"stand-off-{hashlib.sha256(text.encode()).hexdigest()[:8]}.yaml"
            with contextlib.suppress(OSError, PirateError):
                cache.folder().mkdir(mode=0o700, parents=True, exist_ok=True)
                write_whole(path := cache.folder() / name, text)
                return str(path)
    return None
