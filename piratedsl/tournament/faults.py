"""What is kept about a bot's failure."""

import attrs


@attrs.frozen(order=True)
class Spot:
    """One seat in one game of a block."""

    rotation: int
    deal: int
    seat: int


@attrs.frozen
class FaultReport:
    """A bot's first fault, as its author needs it."""

    bot: str
    traceback: str
    withdrawal: str | None = None  # why it was withdrawn, if it was
    record: str | None = None  # a file that `pirate-sim replay` shows
