"""Finds `reveal`, `secretly` and `at once` where they are keywords. Elsewhere they are names."""

from collections.abc import Iterable, Iterator

from lark import Token

_BEFORE_A_STEP = {"", "COMMA", "_SEPARATOR", "_INDENT", "THEN", "ELSE"}


def with_secret_words(tokens: Iterable[Token]) -> Iterator[Token]:
    """Each case is a run of names that would not parse otherwise."""
    before, held = ["", ""], None
    for token in tokens:
        follows_decision = before[-2] in ("DECIDE", "DECIDES") and before[-1] == "NAME"
        if held and held == "at" and token == "once":
            token, held = Token.new_borrow_pos("_AT_ONCE", "at once", token), None
        elif held:
            held.type = "_REVEAL" if held == "reveal" and token.type == "NAME" else held.type
            yield held
            held = None
        elif token == "secretly" and follows_decision:
            token.type = "SECRETLY"
        elif token == ("at" if follows_decision else "reveal" * (before[-1] in _BEFORE_A_STEP)):
            held = token
        before = [before[-1], token.type]
        if not held:
            yield token
    if held:
        yield held
