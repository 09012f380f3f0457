"""Standings for a terminal."""

from collections.abc import Sequence

from rich.console import Group, RenderableType

from piratedsl.output.terminal import Column, TextTable, text
from piratedsl.ratings.rows import Standing, StandingsData

_WIDEST_MATRIX = 12


def summary(standings: StandingsData) -> RenderableType:
    table = TextTable(*standings_table(standings))
    heading = text(f"{standings.title}: {extent(standings)}", "bold")
    causes = [f"{row.bot} was withdrawn: {row.cause}." for row in standings.rows if row.cause]
    return Group(heading, "", table, "", *map(text, [*causes, *standings.notes, standings.verdict]))


def extent(standings: StandingsData) -> str:
    seed = "" if standings.seed is None else f", seed {standings.seed}"
    so_far = "" if standings.complete else " so far"
    return f"{standings.games:,} games{so_far}{seed}"


def standings_table(standings: StandingsData) -> tuple[list[Column], list[list[str]]]:
    scale, rows = standings.scale, standings.rows
    margins = [row.high - row.rating for row in rows if row.high and row.rating]
    decimals = scale.decimals(min(margins, default=1))

    def figure(value: float | None, sign: str = "") -> str:
        return "" if value is None else f"{value:{sign}z.{decimals}f}"

    def rating(row: Standing) -> str:
        return "withdrawn" if row.withdrawn else figure(row.rating) or "none"

    cells = {
        Column("bot", "left"): [row.bot for row in rows],
        Column(f"mean {scale.unit}" if scale.solo else "Elo"): [rating(row) for row in rows],
        Column("95% interval", optional=True): [
            "" if row.low is None else f"{figure(row.low)} to {figure(row.high)}" for row in rows
        ],
        Column("from perfect", optional=True): [figure(row.from_perfect, "+") for row in rows],
        Column("wins", optional=True): [
            f"{row.share:.1%}" if row.games and not scale.solo else "" for row in rows
        ],
        Column("games", optional=True): [f"{row.games:,}" for row in rows],
        Column("faults"): [f"{row.faults:,}" if row.faults else "" for row in rows],
        Column("stand-offs", optional=True): [
            f"{row.stand_offs:,}" if row.stand_offs else "" for row in rows
        ],
        Column("better than next", optional=True): [_chance(row.better_than_next) for row in rows],
    }
    shown = {column: values for column, values in cells.items() if any(values)}
    return list(shown), [list(row) for row in zip(*shown.values(), strict=True)]


def _chance(chance: float | None) -> str:
    if chance is None:
        return ""
    return ">99.9%" if chance > 0.999 else f"{chance:.1%}"


def details(standings: StandingsData) -> RenderableType:
    """Head to head, and results by seat. A solo game has neither."""
    if standings.scale.solo or not standings.games:
        return Group()
    rivals = list(standings.head_to_head)[:_WIDEST_MATRIX]
    matrix = TextTable(
        [Column("bot", "left"), *(Column(str(n + 1), optional=True) for n in range(len(rivals)))],
        [
            [f"{place} {bot}", *_shares(scores, rivals)]
            for place, (bot, scores) in enumerate(standings.head_to_head.items(), 1)
        ],
    )
    return Group(
        "",
        text("Head to head: how often each bot finished ahead of bot 1, 2, ...", "bold"),
        matrix,
        "",
        text("Share of wins by seat", "bold"),
        TextTable(*seat_table(standings)),
    )


def seat_table(standings: StandingsData) -> tuple[list[Column], list[list[str]]]:
    seats = standings.seats
    split = any(seat.table for seat in seats)
    titles = [f"table {s.table} seat {s.seat}" if split else f"seat {s.seat}" for s in seats]
    rows = [
        [bot, *(share for seat in seats for share in _shares(seat.bots, [bot]))]
        for bot in standings.head_to_head
    ]
    columns = [Column("bot", "left"), *(Column(title, optional=True) for title in titles)]
    return columns, [["all bots", *(f"{seat.score:.1%}" for seat in seats)], *rows]


def _shares(scores: dict[str, float], names: Sequence[str]) -> list[str]:
    return [f"{scores[name]:.1%}" if name in scores else "" for name in names]
