"""The figures of the standings, which every report reads."""

import attrs

from piratedsl.players.faults.report import FaultReport
from piratedsl.ratings.sprt import SprtResult
from piratedsl.ratings.verdict import Scale, decision_in_words

_PARTNERS = {
    "same": "Each bot played all the seats of a team, so its partner was a copy of itself.",
    "mixed": "The bots partnered each other. A team counts as the mean of its bots' ratings.",
}


@attrs.frozen
class Standing:
    """One bot's line. Its rating is Elo, or in a solo game its mean result."""

    bot: str
    rating: float | None = None
    low: float | None = None
    high: float | None = None
    games: int = 0
    share: float = 0.0
    faults: int = 0
    withdrawn: bool = False
    better_than_next: float | None = None
    from_perfect: float | None = None
    cause: str | None = None  # why it was withdrawn
    stand_offs: int = 0


@attrs.frozen
class SeatResult:
    """The mean score from one seat: its share of wins, or in a solo game its result."""

    table: int
    seat: int
    games: int
    score: float
    bots: dict[str, float]


@attrs.frozen(repr=False)
class StandingsData:
    """The fields of `Standings`, apart from the ways to show them."""

    title: str
    scale: Scale
    games: int
    rows: tuple[Standing, ...]
    head_to_head: dict[str, dict[str, float]]  # how often a bot finished ahead; level is a half
    seats: tuple[SeatResult, ...]
    findings: tuple[str, ...]
    seed: int | None = None
    complete: bool = True
    decision: SprtResult | None = None
    faults: tuple[FaultReport, ...] = ()  # each bot's first
    printed: str = ""  # the start of what the bots printed
    stand_offs: int = 0
    stand_off_record: str | None = None  # the first of them, as a file for `pirate-sim replay`
    partners: str | None = None  # in a game with teams, "same" or "mixed"

    @property
    def verdict(self) -> str:
        """Who leads, in words."""
        decided = [decision_in_words(self.decision, self.scale)] if self.decision else []
        return "\n".join(decided or self.findings)

    @property
    def notes(self) -> list[str]:
        """What a reader of the ratings must know about how games were scored."""
        notes = [_PARTNERS[self.partners]] if self.partners else []
        if count := self.stand_offs:
            games = "game was a stand-off" if count == 1 else "games were stand-offs"
            notes.append(
                f"{count:,} {games} ({100 * count / self.games:.3g}%): the bots kept "
                "each other from finishing, and shared the result."
            )
        if self.scale.solo and any(row.faults and row.rating is not None for row in self.rows):
            notes.append("A game with a fault counts as the worst result of any game here.")
        return notes
