"""Which seats win together."""

from collections.abc import Collection, Iterator
from functools import cached_property

from attrs import frozen


@frozen(slots=False)
class Teams:
    """The seats of each team, in order. Where a game has no teams, each seat is a team of one.

    >>> Teams(((0, 2), (1, 3))).numbers
    (0, 1, 0, 1)
    """

    members: tuple[tuple[int, ...], ...]

    @classmethod
    def dealt(cls, count: int, seats: int) -> "Teams":
        """The seats dealt round to so many teams, so that partners sit apart."""
        return cls(tuple(tuple(range(first, seats, count)) for first in range(min(count, seats))))

    @classmethod
    def alone(cls, seats: int) -> "Teams":
        return cls.dealt(seats, seats)

    def __len__(self) -> int:
        return len(self.members)

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return iter(self.members)

    @cached_property
    def numbers(self) -> tuple[int, ...]:
        """By seat, the number of its team."""
        by_seat = {seat: number for number, team in enumerate(self) for seat in team}
        return tuple(by_seat[seat] for seat in sorted(by_seat))

    @property
    def have_partners(self) -> bool:
        return len(self) < len(self.numbers)

    @property
    def firsts(self) -> list[int]:
        """A seat to stand for each team."""
        return [team[0] for team in self]

    def of(self, seat: int) -> tuple[int, ...]:
        """The seat and its partners."""
        return self.members[self.numbers[seat]]

    def with_partners(self, seats: Collection[int]) -> set[int]:
        return {partner for seat in seats for partner in self.of(seat)}
