"""How much memory the solver may use, and where it reports its progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from attrs import field, frozen

from piratedsl.output.progress import OnProgress, no_progress, progress_bar
from piratedsl.players.spec import BotSpec
from piratedsl.solver import limits
from piratedsl.solver.bot_queries import BotClock


@frozen
class Effort:
    """The solver's memory limit in gigabytes, and its hooks for progress and for timing bots."""

    memory: float = field(default=limits.MEMORY, converter=limits.checked_memory)
    report: OnProgress = no_progress
    clock_for: Callable[[BotSpec], BotClock] = lambda _: BotClock()


@contextmanager
def effort_of(memory: float, progress: bool, unit: str = "states") -> Iterator[Effort]:
    with progress_bar(unit, progress) as report:
        try:
            yield Effort(memory, report)
        except MemoryError:
            raise limits.too_large("the game", "memory ran out") from None
