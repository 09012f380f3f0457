"""What differs from the parent, word by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from piratedsl.authoring.explain.pieces import PieceInForce

_WORD = re.compile(r"\w+|\s+|.")
_LEAST_ALIKE = 0.6  # texts that share less are shown whole, one after the other


def listed_changes(changes: Sequence[PieceInForce]) -> list[dict[str, Any]]:
    """A new action has a row for each of its parts, and needs none for its bare name."""
    return [
        {
            "change": each.change,
            "section": each.section,
            "name": each.name,
            "part": each.part,
            "runs": [run for run in _runs(each.was or "", each.text) if run[1]],
        }
        for each in changes
        if each.text or each.was or each.change == "removed"
    ]


def _runs(was: str, text: str) -> Iterator[tuple[str, str]]:
    """Stretches of text, each "old", "new" or the "same"."""
    old, new = _WORD.findall(was), _WORD.findall(text)
    matcher = SequenceMatcher(str.isspace, old, new)
    if matcher.ratio() < _LEAST_ALIKE:
        yield from (("old", was), ("same", " → " if was and text else ""), ("new", text))
        return
    for kind, old_start, old_end, start, end in matcher.get_opcodes():
        yield "old", "" if kind == "equal" else "".join(old[old_start:old_end])
        yield "same" if kind == "equal" else "new", "".join(new[start:end])
