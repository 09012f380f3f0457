"""`Comparison`, the result of `compare`, in each of its formats."""

from typing import TYPE_CHECKING, Any

from attrs import frozen

from piratedsl.analysis.compare.results.extremes import extremes
from piratedsl.analysis.compare.results.summary import Summary
from piratedsl.analysis.compare.results.variant import Variant
from piratedsl.output.formats import Result

if TYPE_CHECKING:
    from rich.console import RenderableType


@frozen(repr=False)
class Comparison(Result):
    """Variants of a game side by side: their figures, and a `summary` of what differs."""

    title: str
    seed: int
    variants: tuple[Variant, ...]
    notes: tuple[str, ...]

    @property
    def summary(self) -> list[str]:
        return Summary(self.variants).sentences

    def records(self) -> list[dict[str, Any]]:
        return [record for variant in self.variants for record in variant.records()]

    def to_json(self) -> dict[str, Any]:
        return {
            "seed": self.seed,
            "variants": [variant.to_json() for variant in self.variants],
            "summary": self.summary,
            "games_needed": Summary(self.variants).games_needed,
            **{extreme.title: extreme.name for extreme in extremes(self.variants)},
            "notes": list(self.notes),
        }

    def to_html(self) -> str:
        """A page with charts that needs no other file."""
        from piratedsl.analysis.compare.results.html_report import report

        return report(self.title, self.seed, self.variants, self.notes)

    def __rich__(self) -> "RenderableType":
        from rich.console import Group

        from piratedsl.analysis.compare.results.table import VariantColumns
        from piratedsl.output.terminal import text

        heading = text(f"{self.title}, seed {self.seed}", "bold")
        notes = (text(note, "dim") for note in self.notes)
        return Group(heading, *notes, "", VariantColumns(self.variants), *map(text, self.summary))
