"""Standings as one HTML page."""

from collections.abc import Iterator

from piratedsl.output.terminal import Column
from piratedsl.ratings.rows import StandingsData
from piratedsl.ratings.terminal_report import extent, seat_table, standings_table
from piratedsl.web import page

_LONGEST_LABEL = 28
_MOST_ANNOTATED = 12
_MOST_IN_HEAT_MAP = 100  # its cells grow as the square


def report(standings: StandingsData) -> str:
    return page.page(standings.title, _parts(standings))


def _parts(standings: StandingsData) -> Iterator[str]:
    yield page.note(extent(standings))
    yield from map(page.paragraph, standings.verdict.splitlines())
    yield page.heading("Ratings")
    yield page.note("Each bar is a 95% interval.")
    yield _ratings(standings)
    yield _table(*standings_table(standings))
    yield from map(page.note, standings.notes)
    if any(standings.head_to_head.values()):
        yield page.heading("Head to head")
        yield page.note("How often the row's bot finished ahead of the column's. Level is a half.")
        if len(standings.head_to_head) > _MOST_IN_HEAT_MAP:
            yield page.note(f"These are the best {_MOST_IN_HEAT_MAP}. The JSON has every pair.")
        yield _heat_map(standings.head_to_head)
        yield page.heading("Share of wins by seat")
        yield _table(*seat_table(standings))
    for fault in standings.faults:
        yield page.heading(f"First fault of {fault.bot}")
        yield page.preformatted(fault.traceback)


def _table(columns: list[Column], rows: list[list[str]]) -> str:
    return page.table([column.title for column in columns], rows)


def _axis(names: list[str]) -> dict[str, object]:
    """Numbered, with names as tick text, so that a name like 7 or 2020-01-01 stays a name."""
    short = [n if len(n) <= _LONGEST_LABEL else f"{n[: _LONGEST_LABEL - 3]}..." for n in names]
    ticks = list(range(len(names)))
    return {"tickvals": ticks, "ticktext": [page.chart_text(name) for name in short]}


def _ratings(standings: StandingsData) -> str:
    rated = [row for row in standings.rows if row.rating is not None]
    scale = standings.scale
    dots = {
        "type": "scatter",
        "mode": "markers",
        "marker": {"size": 7},
        "x": [row.rating for row in rated],
        "y": list(range(len(rated))),
        "error_x": {"array": [(row.high or 0) - (row.rating or 0) for row in rated], "width": 6},
        "text": [page.chart_text(row.bot) for row in rated],
        "hovertemplate": "%{text}: %{x:.2f}<extra></extra>",
    }
    layout = {
        "height": 90 + (30 if len(rated) < 30 else 16) * len(rated),
        "xaxis": {
            "title": {"text": page.chart_text(f"mean {scale.unit}" if scale.solo else "Elo")}
        },
        "yaxis": _axis([row.bot for row in rated]) | {"range": [len(rated) - 0.5, -0.5]},
    }
    return page.chart([dots], layout)


def _heat_map(scores: dict[str, dict[str, float]]) -> str:
    names = list(scores)[:_MOST_IN_HEAT_MAP]
    labels = [page.chart_text(name) for name in names]
    cells = {
        "type": "heatmap",
        "z": [[scores[bot].get(rival) for rival in names] for bot in names],
        "text": [[f"{bot} against {rival}" for rival in labels] for bot in labels],
        "zmid": 0.5,
        "colorscale": [[0, "#d9822b"], [0.5, "#f4f4f2"], [1, page.ACCENT]],
        "colorbar": {"tickformat": ".0%", "thickness": 12},
        "xgap": 1,
        "ygap": 1,
        "hoverongaps": False,
        "hovertemplate": "%{text}: %{z:.1%}<extra></extra>",
        "texttemplate": "%{z:.1%}" if len(names) <= _MOST_ANNOTATED else "",
    }
    axis = _axis(names) | {"showgrid": False} if len(names) <= 40 else {"visible": False}
    layout = {
        "height": min(900, 140 + 44 * len(names)),
        "xaxis": axis | {"side": "top"},
        "yaxis": axis | {"autorange": "reversed"},
    }
    return page.chart([cells], layout)
