"""A comparison as one HTML page."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from piratedsl.analysis.compare.results import measures
from piratedsl.analysis.compare.results.charts import LEGEND, colour, label, line_chart, whiskers
from piratedsl.analysis.compare.results.estimates import Figure, Spread
from piratedsl.analysis.compare.results.measures import Measure
from piratedsl.analysis.compare.results.summary import Summary
from piratedsl.analysis.compare.results.table import sections
from piratedsl.analysis.compare.results.variant import Variant
from piratedsl.web import page

_ACROSS = 3
_MOST_BARS = 30


def report(title: str, seed: int, variants: tuple[Variant, ...], notes: Sequence[str]) -> str:
    return page.page(title, _parts(variants, " ".join((*notes, f"Seed {seed}."))))


def _parts(variants: tuple[Variant, ...], note: str) -> Iterator[str]:
    titles = ["", *(variant.name for variant in variants)]
    tables = {title: page.table(titles, rows) for title, rows in sections(variants)}
    yield page.note(note)
    yield from map(page.paragraph, Summary(variants).sentences)
    if variants[0].swept:
        yield from _sweep(variants)
    else:
        yield page.heading("In a game")
        yield _panels(variants)
    for title in {title: None for variant in variants for title in variant.expressions}:
        yield page.heading(heading := f"Spread of {title}")
        yield _distribution(variants, title)
        yield tables.pop(heading)
    if any(variant.seats > 1 for variant in variants):
        yield page.heading("Advantage by seat")
        yield page.note("Points of win chance above or below a fair share.")
        yield _seats(variants)
    for title, table in tables.items():
        yield page.heading(title or "All figures")
        yield table


def _sweep(variants: Sequence[Variant]) -> Iterator[str]:
    """Each figure against the parameter with most values, with a line for each of the rest."""
    swept = max(variants[0].swept, key=lambda name: len({v.swept[name] for v in variants}))
    charts = []
    for measure in measures.all_measures(max(variant.seats for variant in variants)):
        lines: dict[str, dict[int | str, Figure]] = {}
        for variant in variants:
            if figure := variant.figures.get(measure.key):
                rest = variant.name.replace(f"{swept}={variant.swept[swept]}", "", 1)
                lines.setdefault(rest.replace(", , ", ", ").strip(", "), {})[
                    variant.swept[swept]
                ] = figure
        charts += [line_chart(measure, swept, lines)] if lines else []
    yield page.heading(f"By {swept}")
    yield page.side_by_side(charts)


def _panels(variants: Sequence[Variant]) -> str:
    """A small bar chart for each figure."""
    known = {key for variant in variants for key in variant.figures}
    shown = [measure for measure in measures.all_measures(1) if measure.key in known]
    rows = -(-len(shown) // _ACROSS)
    layout: dict[str, Any] = {
        "grid": {"rows": rows, "columns": _ACROSS, "pattern": "independent", "xgap": 0.08},
        "height": rows * (50 + 24 * len(variants)),
        "margin": {"t": 30, "b": 10, "r": 0},
        "showlegend": False,
        "annotations": [],
    }
    layout["grid"]["ygap"] = 50 / (50 + 24 * len(variants))
    bars = []
    for place, measure in enumerate(shown):
        suffix = str(place + 1) if place else ""
        bars.append(_bars(variants, measure) | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"})
        ends = [0, *(v.figures[measure.key].high for v in variants if measure.key in v.figures)]
        span = (max(ends) - min(ends)) or 1
        layout[f"xaxis{suffix}"] = {"visible": False, "range": [min(ends), max(ends) + 0.6 * span]}
        layout[f"yaxis{suffix}"] = {
            "tickvals": list(range(len(variants))),
            "ticktext": [f"{label(variant.name)} " for variant in variants],
            "showticklabels": place % _ACROSS == 0,
            "range": [len(variants) - 0.5, -0.5],
        }
        axes = {"xref": f"x{suffix}", "yref": f"y{suffix}", "showarrow": False, "xanchor": "left"}
        title = {"text": f"<b>{measure.label}</b>", "x": min(ends), "y": -0.5, "yanchor": "bottom"}
        layout["annotations"].append(axes | title)
        for row, variant in enumerate(variants):
            if figure := variant.figures.get(measure.key):
                words = {"text": measure.with_margin(figure), "font": {"size": 11}, "xshift": 2}
                layout["annotations"].append(axes | words | {"x": max(figure.high, 0), "y": row})
    return page.chart(bars, layout, broad=True)


def _bars(variants: Sequence[Variant], measure: Measure) -> dict[str, Any]:
    having = {row: v for row, v in enumerate(variants) if measure.key in v.figures}
    figures = [variant.figures[measure.key] for variant in having.values()]
    return {
        "type": "bar",
        "orientation": "h",
        "x": [figure.value for figure in figures],
        "y": list(having),
        "error_x": whiskers(figures),
        "marker": {"color": [colour(row) for row in having]},
        "hovertext": [page.chart_text(variant.name) for variant in having.values()],
        "hoverinfo": "text",
    }


def _series(index: int, name: str, x: Sequence[object], y: Sequence[float]) -> dict[str, Any]:
    marker = {"color": colour(index)}
    return {"type": "bar", "name": label(name), "x": list(x), "y": list(y), "marker": marker}


def _seats(variants: Sequence[Variant]) -> str:
    data = []
    for index, variant in enumerate(variants):
        if variant.seats > 1:
            shares = variant.shares
            edges = [100 * (share.value - variant.fair_share) for share in shares]
            bars = _series(index, variant.name, [f"seat {n}" for n in range(variant.seats)], edges)
            data.append(bars | {"error_y": whiskers(shares, 100)})
    axis = {"zeroline": True, "hoverformat": ".2f"}
    return page.chart(data, {"height": 280, "legend": LEGEND, "yaxis": axis, "bargap": 0.4})


def _distribution(variants: Sequence[Variant], title: str) -> str:
    having: dict[int, Spread] = {
        index: v.expressions[title] for index, v in enumerate(variants) if title in v.expressions
    }
    values = sorted({value for spread in having.values() for value in spread.distribution})
    step = max(int(np.gcd.reduce(np.diff(values))), 1)
    width = step * -(-((values[-1] - values[0]) // step + 1) // _MOST_BARS)
    data = []
    for index, spread in having.items():
        shares = list(spread.distribution.values())
        bins = (np.array(list(spread.distribution)) - values[0]) // width
        heights = np.bincount(bins, [share.value for share in shares])[used := np.unique(bins)]
        bars = _series(
            index, variants[index].name, (values[0] + used * width).tolist(), heights.tolist()
        )
        data.append(bars | ({"error_y": whiskers(shares)} if width == step else {}))
    words = title if width == step else f"{title}, in groups of {width:,} from each mark up"
    across = {"title": {"text": page.chart_text(words)}} | (
        {"dtick": width} if len(values) < 20 else {}
    )
    up = {"tickformat": ".0%", "hoverformat": ".2%"}
    return page.chart(data, {"height": 320, "legend": LEGEND, "xaxis": across, "yaxis": up})
