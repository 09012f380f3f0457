"""A rule's text with its symbols spelt out, for people who will play and not program."""

import re
from collections.abc import Iterator, Mapping

from piratedsl.diagnostics import as_typed

Run = tuple[str, str]  # some text, and its kind: word, name, value or comment
_SYMBOLS = {
    "+=": "goes up by",
    "-=": "goes down by",
    "*=": "is multiplied by",
    "=": "becomes",
    "==": "is",
    "!=": "is not",
    ">=": "is at least",
    "<=": "is at most",
    ">": "is more than",
    "<": "is less than",
    "..": "to",
    "*": "\u00d7",
    "%": "modulo",
    "//": "divided (rounding down) by",
    "-": "\u2212",
    "me": "you",
    "me.": "your",
}
_TOKEN = re.compile(
    r"#[^\n]*|\bno dice\b|\bme\.(?!\.)|(?P<count>\w+|\)) +d(?: +|(?=\d))(?P<sides>\w+)"
    r"|\w+| *(?:[-+*=!<>]=|\.\.|//|[=<>%]) *|.",
    re.S,
)


def plain_words(text: str, names: Mapping[str, str]) -> Iterator[Run]:
    """`names` holds what the file defines, each with its value if it is a parameter."""
    for found in _TOKEN.finditer(as_typed(text)):
        token = found[0]
        if found["sides"]:
            count, sides = (names.get(part) or part for part in found.group("count", "sides"))
            yield from plain_words(count, names)
            yield f" {'die' if count == '1' else 'dice'} with ", "word"
            yield from plain_words(sides, names)
            yield " sides", "word"
        elif token.startswith("#"):
            yield token[1:].strip(), "comment"
        elif token in names:
            yield token.replace("_", " "), "name"
            if names[token]:
                yield f" ({names[token]})", "value"
        elif token in ("me", "*", "-"):
            yield _SYMBOLS[token], "word"
        elif token == "me.":
            yield f"{_SYMBOLS[token]} ", "word"
        elif token.strip() in _SYMBOLS:
            yield f" {_SYMBOLS[token.strip()]} ", "word"
        else:
            yield "'s " if token == "." else token.replace("_", " "), "word"
