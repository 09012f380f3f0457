"""The table of a comparison: a row for each figure, and a column for each variant."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from attrs import frozen
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult

from piratedsl.analysis.compare.results.estimates import Figure
from piratedsl.analysis.compare.results.measures import COUNT, STAND_OFFS, Measure, all_measures
from piratedsl.analysis.compare.results.variant import Variant
from piratedsl.output.terminal import Column, TextTable, text

ABSENT = "-"
_FOLDED_WIDTH = 14
Row = list[str]  # a label, then a cell for each variant


def sections(variants: tuple[Variant, ...]) -> Iterator[tuple[str, list[Row]]]:
    """The rows of the table, under their headings."""

    def row(label: str, measure: Measure, key: str, groups: list[Mapping[str, Figure]]) -> Row:
        absent = "none seen" if measure == STAND_OFFS else ABSENT
        return [label, *(measure.with_margin(g[key]) if key in g else absent for g in groups)]

    figures = [variant.figures for variant in variants]
    rows = [["games played", *(f"{variant.games:,}" for variant in variants)]]
    if len({variant.players for variant in variants}) > 1:
        rows.append(["players", *(str(variant.players) for variant in variants)])
    if any(len(variant.teams) < variant.seats for variant in variants):
        teams = ([("+".join(map(str, team))) for team in variant.teams] for variant in variants)
        rows.append(["teams", *map(" v ".join, teams)])
    if any(variant.seats == 1 for variant in variants):
        rows.append(
            ["the result is", *(v.result_name if v.seats == 1 else ABSENT for v in variants)]
        )
    for measure in (measures := all_measures(max(variant.seats for variant in variants))):
        if any(measure.key in group for group in figures):
            rows.append(row(measure.label, measure, measure.key, figures))
    yield "", rows
    if checks := [variant.weaker for variant in variants if variant.weaker]:
        figures = [variant.weaker.figures if variant.weaker else {} for variant in variants]
        shown = [
            m
            for m in measures
            if any(m.key in g and (g[m.key].value or m != STAND_OFFS) for g in figures)
        ]
        yield f"With {checks[0].played_by}", [row(m.label, m, m.key, figures) for m in shown]
    for title in {title: None for variant in variants for title in variant.expressions}:
        spreads = (variant.expressions.get(title) for variant in variants)
        figures = [
            {"mean": s.mean, "standard deviation": s.deviation} if s else {} for s in spreads
        ]
        yield (
            f"Spread of {title}",
            [row(key, COUNT, key, figures) for key in ("mean", "standard deviation")],
        )
    for title, groups in (
        ("Rules fired", [variant.rules for variant in variants]),
        ("Actions taken", [variant.actions for variant in variants]),
    ):
        if names := {name: None for group in groups for name in group}:
            yield title, [row(name, COUNT, name, groups) for name in names]


@frozen
class VariantColumns:
    """The table in a terminal. Variants that do not fit beside the others go in a further one."""

    variants: tuple[Variant, ...]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        variants = self.variants
        rows: list[list[Any]] = []
        for title, section in sections(variants):
            rows += [[text(title, "bold"), *[""] * len(variants)]] if title else []
            rows += [[f"  {label}" if title else label, *cells] for label, *cells in section]
        widths = [
            2 + max(cell_len(str(cell)) for cell in column) for column in zip(*rows, strict=True)
        ]
        room = options.max_width + 2 - widths[0]
        titles = [variant.name for variant in variants]
        if sum(max(w, 2 + cell_len(t)) for w, t in zip(widths[1:], titles, strict=True)) > room:
            titles = [textwrap.fill(title, _FOLDED_WIDTH) for title in titles]
        pages, left = list[list[int]](), 0
        for index, title in enumerate(titles, 1):
            width = max(widths[index], 2 + max(map(cell_len, title.split("\n"))))
            if width > left:
                pages.append([])
                left = room
            pages[-1].append(index)
            left -= width
        for page in pages:
            columns = [Column("in a game", "left"), *(Column(titles[index - 1]) for index in page)]
            yield TextTable(columns, [[row[index] for index in (0, *page)] for row in rows])
            yield ""
