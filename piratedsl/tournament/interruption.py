"""Ctrl-C in a tournament."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from piratedsl.ratings.standings import Standings


class Interrupted(KeyboardInterrupt):
    """Carries the standings so far."""

    def __init__(self, standings: "Standings") -> None:
        super().__init__()
        self.standings = standings
