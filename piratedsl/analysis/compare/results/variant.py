"""The figures that a comparison found for one variant."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from attrs import asdict, field, frozen

from piratedsl.analysis.compare.results.estimates import Figure, Spread
from piratedsl.text import in_words


@frozen
class WeakerPlay:
    """The seats, or the solo result, with a weaker player in every seat."""

    played_by: str
    games: int
    figures: Mapping[str, Figure]


@frozen
class Variant:
    """One column of a comparison. `rules` and `actions` count how often each comes in a game."""

    name: str
    players: int
    seats: int  # at the first table, which is the one measured
    teams: Sequence[Sequence[int]]  # the seats that win together
    result_name: str
    played_by: str
    games: int  # simulated, with the strong bot in every seat
    figures: Mapping[str, Figure]
    rules: Mapping[str, Figure]
    actions: Mapping[str, Figure]
    expressions: Mapping[str, Spread]
    swept: Mapping[str, int | str] = field(factory=dict)
    weaker: WeakerPlay | None = None
    never_worth_taking: Sequence[str] = field(factory=list)
    # Names under "rules" and "actions": those that these games did not use, and those none can.
    unused: Mapping[str, Sequence[str]] = field(factory=dict)
    impossible: Mapping[str, Sequence[str]] = field(factory=lambda: {"rules": [], "actions": []})
    stand_off_record: str | None = None  # the path of a game to replay

    @property
    def shares(self) -> list[Figure]:
        """Of the wins, by seat. A solo game has none."""
        return [self.figures[f"seat_{seat}"] for seat in range(self.seats) if self.seats > 1]

    @property
    def fair_share(self) -> float:
        return 1 / len(self.teams)

    def side(self, seat: int) -> str:
        """The seat in words, or its team."""
        (team,) = (team for team in self.teams if seat in team)
        return f"the team of seats {in_words([*map(str, team)])}" if team[1:] else f"seat {seat}"

    def to_json(self) -> dict[str, Any]:
        data = asdict(self)
        for spread in data["expressions"].values():
            spread["distribution"] = {str(k): v for k, v in spread["distribution"].items()}
        return data

    def records(self) -> Iterator[dict[str, Any]]:
        sections = {"figure": self.figures, "rule": self.rules, "action": self.actions}
        if self.weaker:
            sections["weaker play"] = {f"weaker {k}": v for k, v in self.weaker.figures.items()}
        for title, spread in self.expressions.items():
            shares = {f"share of {value}": share for value, share in spread.distribution.items()}
            sections[title] = {"mean": spread.mean, "deviation": spread.deviation, **shares}
        for section, figures in sections.items():
            for name, figure in figures.items():
                yield {"variant": self.name, "section": section, "name": name, **asdict(figure)}
