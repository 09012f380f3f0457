"""The places in a bot's file that a fault's text names."""

import re

from markupsafe import Markup


def lines_named(problem: str, filename: str) -> set[int]:
    return {int(found[1]) for found in _places(filename).finditer(problem)}


def linked(problem: str, filename: str, listing: str) -> Markup:
    """The text as HTML, in which each place links to its line of the `listing` page."""
    pieces: list[str] = []
    end = 0
    for found in _places(filename).finditer(problem):
        link = Markup('<a href="{}#line-{}">{}</a>').format(listing, found[1], found[0])
        pieces += problem[end : found.start()], link
        end = found.end()
    return Markup().join([*pieces, problem[end:]])


def _places(filename: str) -> re.Pattern[str]:
    """As in a traceback, and as in our own errors."""
    name = re.escape(filename)
    return re.compile(rf'(?:File "{name}", line |^{name}:)([0-9]{{1,7}})', re.MULTILINE)
