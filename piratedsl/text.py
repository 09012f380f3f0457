"""Reading users' text, and showing it so that it stays text."""

import codecs
import difflib
import re
from collections.abc import Iterable

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def decode(data: bytes) -> str:
    """The text of a file as any common editor saves it, with plain line ends."""
    marked = (name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark))
    try:
        text = data.decode(next(marked, "utf-8-sig"))
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """The text without the characters that would steer a terminal."""
    return _CONTROLS.sub("\ufffd", text)


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known word that was probably meant."""
    by_folded = {name.casefold(): name for name in known}
    matches = difflib.get_close_matches(word.casefold()[:100], by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def suggestion(word: str, known: Iterable[str]) -> str:
    """A hint for an unknown word: the nearest known one, or else all of them."""
    names = list(known)
    if meant := closest(word, names):
        return f"Did you mean '{meant}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none to choose from."


def in_words(items: Iterable[object], joint: str = "and") -> str:
    """Such as 'a, b and c'."""
    *most, last = [*map(str, items)] or [""]
    return f"{', '.join(most)} {joint} {last}" if most else last
