"""Tables and text for a terminal. Strings are never read as markup."""

import io
import os
import sys
from collections.abc import Sequence
from functools import partial
from typing import Literal, TextIO

import attrs
from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.table import Table as RichTable
from rich.text import Text

from piratedsl.text import printable

_UNWRAPPED = 1000
_console = partial(Console, markup=False, emoji=False, highlight=False, force_jupyter=False)


@attrs.frozen
class Column:
    title: str
    justify: Literal["left", "right"] = "right"
    optional: bool = False  # dropped, last first, when the terminal is too narrow


@attrs.frozen
class TextTable:
    """A table that fits a narrow terminal by dropping optional columns, then wrapping text."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[str | Text]]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        shown = self._fitting(options.max_width)
        table = RichTable(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
        )
        for column in (self.columns[index] for index in shown):
            numeric = column.justify == "right"
            title = text(column.title)
            table.add_column(title, justify=column.justify, no_wrap=numeric, overflow="fold")
        for row in self.rows:
            table.add_row(*(text(row[index]) for index in shown))
        yield table

    def _fitting(self, width: int) -> list[int]:
        widths = {
            index: 2
            + max(cell_len(str(cell)) for cell in (c.title, *(r[index] for r in self.rows)))
            for index, c in enumerate(self.columns)
        }
        for index in reversed(range(len(self.columns))):
            if self.columns[index].optional and sum(widths.values()) - 2 > width:
                del widths[index]
        return list(widths)


def text(words: str | Text, style: str = "") -> Text:
    return words if isinstance(words, Text) else Text(printable(words), style)


def console(stream: TextIO | None = None) -> Console:
    """A console on stdout, or on `stream`. It honours NO_COLOR, and wraps only for a terminal."""
    stream = stream or sys.stdout
    width = None if stream.isatty() or os.environ.get("COLUMNS") else _UNWRAPPED
    return _console(file=stream, width=width)


def show(renderable: RenderableType) -> None:
    sys.stdout.write(_rendered(console(), renderable) + "\n")


def plain_text(renderable: RenderableType) -> str:
    return _rendered(_console(file=io.StringIO(), width=_UNWRAPPED, color_system=None), renderable)


def _rendered(target: Console, renderable: RenderableType) -> str:
    with target.capture() as captured:
        target.print(renderable)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())
