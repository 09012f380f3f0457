"""One HTML page with plotly charts, which loads nothing from anywhere."""

import html
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from piratedsl.text import printable

ACCENT = "#1f6f8b"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2730; background: #fff;
       max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { margin-bottom: .25rem } h2 { margin: 2.25rem 0 .25rem; font-size: 1.2rem }
.note { color: #5a6872; margin-top: 0 } .wide { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: .3rem .8rem; text-align: right; border-bottom: 1px solid #dde3e7 }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
pre { background: #f3f5f7; padding: .75rem; overflow-x: auto }
"""
_DRAW = """
for (const figure of document.querySelectorAll("script.figure")) {
  const {data, layout} = JSON.parse(figure.textContent);
  Plotly.newPlot(figure.previousElementSibling, data, layout,
                 {responsive: true, displayModeBar: false});
}
"""
_LAYOUT = {
    "font": {"family": "system-ui, sans-serif", "size": 13},
    "margin": {"t": 20, "r": 20, "b": 50, "l": 50},
    "colorway": [ACCENT, "#d9822b", "#5b8c5a", "#a8476b", "#6b5ca5", "#8a7a66"],
    "xaxis": {"automargin": True, "zeroline": False},
    "yaxis": {"automargin": True, "zeroline": False},
}


def page(title: str, parts: Iterable[str]) -> str:
    """The whole page. `parts` come from the other functions here, which escape their text."""
    from plotly.offline import get_plotlyjs

    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,">{_tag("title", title)}<style>{_STYLE}</style></head>\n'
        f"<body>{_tag('h1', title)}\n{''.join(parts)}\n"
        f"<script>{get_plotlyjs()}</script><script>{_DRAW}</script></body></html>\n"
    )


def heading(words: str) -> str:
    return _tag("h2", words)


def paragraph(words: str) -> str:
    return _tag("p", words)


def note(words: str) -> str:
    return _tag("p", words, ' class="note"')


def preformatted(words: str) -> str:
    return _tag("pre", words)


def table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    head = "".join(_tag("th", title) for title in titles)
    body = "".join(f"<tr>{''.join(_tag('td', cell) for cell in row)}</tr>" for row in rows)
    return f'<div class="wide"><table><tr>{head}</tr>{body}</table></div>'


def chart(data: Sequence[Mapping[str, Any]], layout: Mapping[str, Any]) -> str:
    """A plotly figure, from plain lists and dicts. Pass users' text through `chart_text`."""
    figure = {"data": data, "layout": {"template": {"layout": _LAYOUT}, **layout}}
    encoded = json.dumps(figure, allow_nan=False).replace("<", "\\u003c")
    script = f'<script class="figure" type="application/json">{encoded}</script>'
    return f'<div class="chart"></div>{script}'


def chart_text(words: str) -> str:
    """Plotly reads tags in labels, so they are escaped once more."""
    return html.escape(printable(words), quote=False)


def _tag(name: str, content: object, attributes: str = "") -> str:
    return f"<{name}{attributes}>{html.escape(printable(str(content)))}</{name}>"
