"""Odds for a terminal."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import accumulate, groupby
from typing import Any

from attrs import frozen
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult

from piratedsl.output.terminal import Column, TextTable, text
from piratedsl.records.action_text import value_text
from piratedsl.solver.units import precise

_MOST_ROWS = 40
_LONGEST_BAR, _SHORTEST_BAR = 40, 5
_EIGHTHS = " ▏▎▍▌▋▊▉"
_THIN_TAIL = 1e-4  # of the chance, at either end of a long histogram


def histogram(
    title: str,
    mean: float | None,
    chances: Mapping[Any, float],
    fractions: Mapping[Any, Fraction] | None,
    exact_mean: Fraction | None,
) -> RenderableType:
    is_truth = all(isinstance(value, bool) for value in chances)
    bars = _Bars.of(dict(chances), is_scale=mean is not None and not is_truth)
    parts: list[RenderableType] = [text(title, "bold"), "", bars]
    if mean is not None:
        fraction = "" if exact_mean is None else f" = {exact_mean}"
        parts += ["", text(f"{'chance' if is_truth else 'mean'} {precise(mean)}{fraction}")]
    if fractions:
        width = max(len(value_text(value)) for value in fractions)
        lines = (f"{value_text(value):>{width}}  {chance}" for value, chance in fractions.items())
        parts += ["", text("\n".join(lines))]
    return Group(*parts)


@frozen
class _Bars:
    rows: list[tuple[str, float]]
    is_scale: bool  # the rows are numbers, in order

    @staticmethod
    def of(chances: dict[Any, float], is_scale: bool) -> "_Bars":
        if len(chances) <= _MOST_ROWS:
            return _Bars(
                [(value_text(value), chance) for value, chance in chances.items()], is_scale
            )
        return _Bars(_in_ranges(chances) if is_scale else _likeliest(chances), is_scale)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        chances = [chance for _, chance in self.rows]
        columns = [Column("value"), Column("chance")]
        cells = [[label, _percent(chance)] for label, chance in self.rows]
        if self.is_scale:
            columns.append(Column("at least", optional=True))
            for row, at_least in zip(cells, [*accumulate(chances[::-1])][::-1], strict=True):
                row.append(_percent(at_least))
        used = 26 + max(len(label) for label, _ in [("value", 0), *self.rows])
        length = max(min(options.max_width - used, _LONGEST_BAR), _SHORTEST_BAR)
        for row, chance in zip(cells, chances, strict=True):
            row.append(_bar(length * chance / max(chances), options.ascii_only))
        yield TextTable([*columns, Column("", "left")], cells)


def _bar(length: float, ascii_only: bool) -> str:
    if ascii_only:
        return "#" * round(length)
    whole, part = divmod(round(8 * length), 8)
    return ("█" * whole + _EIGHTHS[part]).rstrip()


def _percent(chance: float) -> str:
    return f"{chance:.4%}" if chance >= 5e-7 else f"{100 * chance:.0e}%"


def _in_ranges(chances: dict[int, float]) -> list[tuple[str, float]]:
    """Ranges of a round width, with a thin tail at either end gathered into one."""
    totals = list(zip(chances, accumulate(chances.values()), strict=True))
    low = next(value for value, total in totals if total > _THIN_TAIL)
    high = next(value for value, total in totals if total > 1 - _THIN_TAIL)
    widths = (digit * 10**power for power in range(10) for digit in (1, 2, 5))
    width: int = next(width for width in widths if (high - low) // width < _MOST_ROWS - 3)

    def place(value: int) -> int:
        return min(max(value // width, low // width - 1), high // width + 1)

    groups = [list(values) for _, values in groupby(chances, place)]
    return [
        (f"{g[0]}..{g[-1]}" if len(g) > 1 else str(g[0]), sum(chances[value] for value in g))
        for g in groups
    ]


def _likeliest(chances: dict[Any, float]) -> list[tuple[str, float]]:
    kept = set(sorted(chances, key=lambda value: -chances[value])[: _MOST_ROWS - 1])
    rows = [(value_text(value), chance) for value, chance in chances.items() if value in kept]
    rest = sum(chance for value, chance in chances.items() if value not in kept)
    return [*rows, (f"{len(chances) - len(kept):,} others", rest)]
