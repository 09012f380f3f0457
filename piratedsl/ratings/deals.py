"""Blocks of deals. A deal is one seed of dice, played once from every rotation of the seats."""

import hashlib
from collections.abc import Sequence
from typing import TypeAlias

import attrs

Lineup: TypeAlias = tuple[int, ...]  # the bots at a table, sorted, a copy as a repeat


def derive(*parts: object) -> int:
    """128 bits that reveal nothing about the parts, or about what other parts give."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=16).digest())


@attrs.frozen
class DealBlock:
    """Deals that one line-up plays in every rotation. It is safe to play twice."""

    table: int
    bots: tuple[int, ...]  # by seat, in rotation 0
    deals: range
    dice_key: tuple[int, int] = attrs.field(repr=False)
    bot_seed: int = attrs.field(repr=False)

    @classmethod
    def seeded(cls, seed: int, table: int, bots: Sequence[int], deals: range) -> "DealBlock":
        dice_key = divmod(derive("dice", seed, table, sorted(bots)), 2**64)
        bot_seed = derive("bots", seed, table, sorted(bots), deals.start)
        return cls(table, tuple(bots), deals, dice_key, bot_seed)

    @property
    def games(self) -> int:
        return len(self.deals) * len(self.bots)

    def seating(self, rotation: int) -> tuple[int, ...]:
        return self.bots[rotation:] + self.bots[:rotation]

    def seed_for(self, rotation: int, seat: int | None = None) -> int:
        """The seed of a seat's `view.rng`, or with no seat that of the global `random`."""
        return derive(self.bot_seed, rotation, seat)
