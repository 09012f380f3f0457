"""A headed list of pieces that stays readable in a narrow terminal."""

from collections.abc import Sequence

from attrs import frozen
from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions, RenderResult
from rich.padding import Padding
from rich.text import Text

from piratedsl.output.terminal import text
from piratedsl.text import printable

_GAP = "  "


@frozen
class PieceList:
    """Rows of a title, a body and a note. A body that does not fit between them goes below."""

    heading: str
    rows: Sequence[tuple[str, str, str]]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield text(f"\n{self.heading}", "bold")
        titles, bodies, notes = (list(map(_width, cells)) for cells in zip(*self.rows, strict=True))
        room = options.max_width - max(titles) - max(notes) - 3 * len(_GAP)
        column = max((width for width in bodies if width <= room), default=0)
        for title, body, note in self.rows:
            lead = _GAP + set_cell_size(
                printable(title), max(titles) if room > 0 else _width(title)
            )
            beside, below = (body, "") if _width(body) <= room else ("", body)
            first, *more = printable(beside).split("\n")
            yield Text.assemble(lead, _GAP, set_cell_size(first, column), _GAP, text(note, "dim"))
            yield from (text(" " * cell_len(lead) + _GAP + line) for line in more)
            for line in below.splitlines():
                depth = 3 * len(_GAP) + len(line) - len(line.lstrip())
                yield Padding(text(line.strip()), (0, 0, 0, depth))


def _width(cell: str) -> int:
    return max(map(cell_len, printable(cell).split("\n")))
