"""The pieces that the charts of `compare` and `tune` share, and a figure against a parameter."""

from collections.abc import Mapping, Sequence
from typing import Any

from piratedsl.analysis.compare.results.estimates import Figure
from piratedsl.analysis.compare.results.measures import Measure
from piratedsl.web import page

_COLOURS = (page.ACCENT, "#d9822b", "#5b8c5a", "#a8476b", "#6b5ca5", "#8a7a66", "#3aa6a6")
_LONGEST_LABEL = 28
_MOST_TICKS = 12
LEGEND = {"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal"}

Lines = Mapping[str, Mapping[int | str, Figure]]  # by name, the figure at each value


def label(name: str) -> str:
    """The middle goes, since the names in a sweep differ at their ends."""
    if len(name) > _LONGEST_LABEL:
        name = f"{name[: _LONGEST_LABEL // 2 - 3]}...{name[-_LONGEST_LABEL // 2 :]}"
    return page.chart_text(name)


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def whiskers(figures: Sequence[Figure], scale: float = 1) -> dict[str, Any]:
    return {
        "array": [scale * (figure.high - figure.value) for figure in figures],
        "arrayminus": [scale * (figure.value - figure.low) for figure in figures],
        "visible": not all(figure.exact for figure in figures),
        "thickness": 1,
        "width": 2,
    }


def line_chart(
    measure: Measure, parameter: str, lines: Lines, target: float | None = None, height: int = 260
) -> str:
    values = list({value: None for points in lines.values() for value in points})
    is_numeric = all(isinstance(value, int) for value in values)
    data = []
    for index, (name, points) in enumerate(lines.items()):
        xs = sorted(points) if is_numeric else list(points)
        figures = [points[x] for x in xs]
        data.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": label(name),
                "x": xs if is_numeric else [label(str(x)) for x in xs],
                "y": [round(figure.value, 9) for figure in figures],  # or a flat line would zigzag
                "error_y": whiskers(figures),
                "line": {"color": colour(index)},
            }
        )
    across: dict[str, Any] = {"title": {"text": page.chart_text(parameter), "standoff": 4}}
    if not is_numeric:
        across["type"] = "category"
    elif int(max(values)) - int(min(values)) <= _MOST_TICKS:
        across["tickvals"] = values
    up: dict[str, Any] = {"title": {"text": measure.label, "standoff": 8}, "hoverformat": ".4~g"}
    up |= {"tickformat": ".1~%", "hoverformat": ".2%"} if measure.is_share else {}
    layout = {
        "height": height,
        "xaxis": across,
        "yaxis": up,
        "legend": LEGEND,
        "showlegend": len(lines) > 1,
    }
    if target is not None:
        ends = {"xref": "paper", "x0": 0, "x1": 1, "y0": target, "y1": target}
        up["autorangeoptions"] = {"include": target}
        layout["shapes"] = [{"type": "line", "line": {"dash": "dot", "color": "grey"}, **ends}]
    return page.chart(data, layout)
