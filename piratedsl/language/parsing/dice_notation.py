"""Reads dice as players write them, for an expression that stands outside any rule file.

In a rule file `players + 1 d 6` counts its dice with the whole sum. Here `2 + 3d6` adds 2 to a
throw, and `d20` is one die.
"""

import re
from collections.abc import Iterable, Iterator

from lark import Token

_ENDS_A_COUNT = ("NUMBER", "NAME", "RPAR")
_SIDES = re.compile(r"[dD][0-9]+")


def with_tight_dice(tokens: Iterable[Token]) -> Iterator[Token]:
    before = ""
    for token in tokens:
        type = token.type
        if _SIDES.fullmatch(token):
            type = "TIGHT_SIDES" if before in _ENDS_A_COUNT else "LONE_DIE"
        elif type == "D":
            type = "_TIGHT_D"
        elif type == "NAME" and before in _ENDS_A_COUNT:
            type = "TIGHT_KIND"
        yield Token.new_borrow_pos(type, token, token)
        before = type
