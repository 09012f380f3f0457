"""A report: one HTML page with plotly charts, which loads nothing from anywhere."""

import html
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from markupsafe import Markup

from piratedsl.text import printable
from piratedsl.web.environment import standalone

ACCENT = "#1f6f8b"


def page(title: str, parts: Iterable[str]) -> str:
    """The whole page. `parts` come from the other functions here. Any other is shown as text."""
    from plotly.offline import get_plotlyjs

    template = standalone().get_template("report.html")
    return template.render(title=title, parts=parts, plotly=Markup(get_plotlyjs()))


def _part(macro: str, *arguments: object) -> Markup:
    macros = standalone().get_template("report_parts.html").module
    return Markup(getattr(macros, macro)(*arguments))


# Each takes the words to show.
heading = partial(_part, "heading")
paragraph = partial(_part, "paragraph")
note = partial(_part, "note")
preformatted = partial(_part, "preformatted")


def table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    return _part("table", titles, rows)


def side_by_side(parts: Iterable[str]) -> Markup:
    """Small charts, in as many columns as fit."""
    return _part("side_by_side", parts)


def chart(
    data: Sequence[Mapping[str, Any]], layout: Mapping[str, Any], *, broad: bool = False
) -> Markup:
    """A plotly figure, from plain lists and dicts. Pass users' text through `chart_text`.

    On a narrow screen a `broad` one scrolls, where another shrinks.
    """
    return _part("chart", {"data": data, "layout": layout}, broad)


def chart_text(words: str) -> str:
    """Plotly reads tags in labels, so they are escaped once more."""
    return html.escape(printable(words), quote=False)
