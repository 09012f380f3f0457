"""Keeping right-to-left names from turning the sentence around them round."""

from collections.abc import Iterable

import regex
from markupsafe import Markup

_LETTER = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]"
_RIGHT_TO_LEFT = regex.compile(rf"{_LETTER}(?:[\p{{Mark}}\p{{Format}} ]*{_LETTER})*\p{{Mark}}*")


def isolated(text: object, names: Iterable[str] = ()) -> Markup:
    """The text as HTML, with each right-to-left name or other such phrase in a `<bdi>`.

    Without that, a browser shows "NAME 20 -> 19" as "19 <- 20 NAME".
    """
    text = str(text)
    if not _RIGHT_TO_LEFT.search(text):
        return Markup.escape(text)
    wholes = sorted(filter(_RIGHT_TO_LEFT.search, names), key=len, reverse=True)
    pattern = "|".join([*map(regex.escape, wholes), _RIGHT_TO_LEFT.pattern])
    pieces = regex.split(f"({pattern})", text)
    return Markup().join(
        Markup("<bdi>{}</bdi>").format(piece) if at % 2 else piece
        for at, piece in enumerate(pieces)
    )
