"""The figures that a comparison found for one variant."""

from collections.abc import Iterator, Mapping
from typing import Any

from attrs import asdict, frozen

from piratedsl.analysis.compare.results.estimates import Figure, Spread


@frozen
class Variant:
    """One column of a comparison. `rules` and `actions` count how often each comes in a game."""

    name: str
    players: int
    seats: int  # at the first table, which is the one measured
    result_name: str
    played_by: str
    games: int  # simulated, with the strong bot in every seat
    figures: Mapping[str, Figure]
    rules: Mapping[str, Figure]
    actions: Mapping[str, Figure]
    expressions: Mapping[str, Spread]

    def to_json(self) -> dict[str, Any]:
        data = asdict(self)
        for spread in data["expressions"].values():
            spread["distribution"] = {str(k): v for k, v in spread["distribution"].items()}
        return data

    def records(self) -> Iterator[dict[str, Any]]:
        sections = {"figure": self.figures, "rule": self.rules, "action": self.actions}
        for title, spread in self.expressions.items():
            shares = {f"share of {value}": share for value, share in spread.distribution.items()}
            sections[title] = {"mean": spread.mean, "deviation": spread.deviation, **shares}
        for section, figures in sections.items():
            for name, figure in figures.items():
                yield {"variant": self.name, "section": section, "name": name, **asdict(figure)}
