"""Odds for a terminal."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import accumulate
from typing import Any

from attrs import frozen
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult

from piratedsl.analysis.odds.value_groups import value_groups
from piratedsl.output.terminal import Column, TextTable, text
from piratedsl.records.action_text import value_text
from piratedsl.solver.units import precise

_LONGEST_BAR, _SHORTEST_BAR = 40, 5
_EIGHTHS = " ▏▎▍▌▋▊▉"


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
        groups = value_groups(chances, is_scale)
        return _Bars([(label, sum(chances[v] for v in vs)) for label, vs in groups], is_scale)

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
