"""Rows for the organiser, in any format."""

from typing import TYPE_CHECKING, Any

import attrs

from piratedsl.output.formats import Result

if TYPE_CHECKING:
    from rich.console import RenderableType


@attrs.frozen(repr=False)
class Listing(Result):
    subject: str
    rows: list[dict[str, Any]]
    columns: tuple[str, ...] = ()  # for the header of an empty listing

    def records(self) -> list[dict[str, Any]]:
        return self.rows

    def _columns(self) -> list[str]:
        return list(self.columns)

    def to_json(self) -> dict[str, Any]:
        return {self.subject: self.rows}

    def __rich__(self) -> "RenderableType":
        from piratedsl.output.terminal import Column, TextTable, text

        if not self.rows:
            return text(f"There are no {self.subject} yet.")
        cells = [
            ["" if value is None else str(value) for value in row.values()] for row in self.rows
        ]
        return TextTable([Column(title, "left") for title in self.rows[0]], cells)
