"""What is kept about a bot's failure."""

import attrs

from piratedsl.errors import PirateError
from piratedsl.ratings.deals import DealBlock

STRIKES = 3  # hangs, crashes and endless games that get a bot withdrawn


@attrs.frozen(order=True)
class SeatRef:
    """One seat in one game of a block."""

    rotation: int
    deal: int
    seat: int


@attrs.frozen(order=True)
class Failure:
    seat_ref: SeatRef
    traceback: str


class ForfeitError(PirateError):
    """Raised in place of a bot that is known to hang, crash or stall in this game."""


@attrs.frozen
class GameRef:
    """What it takes to play one game of a block again."""

    block: DealBlock
    forfeits: tuple[SeatRef, ...]
    seat_ref: SeatRef
