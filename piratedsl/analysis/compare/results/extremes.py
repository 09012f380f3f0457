"""The fairest, the shortest and the deepest of some variants."""

import math
from collections.abc import Iterator, Sequence

from attrs import frozen

from piratedsl.analysis.compare.results.differences import NamedFigure
from piratedsl.analysis.compare.results.estimates import Figure
from piratedsl.analysis.compare.results.measures import DEPTH, ROLLS, SKILL, TURNS
from piratedsl.analysis.compare.results.variant import Variant
from piratedsl.text import in_words

_MOST_RIVALS = 3


@frozen
class Extreme:
    """`rivals` are the variants that cannot be told from it."""

    title: str
    name: str
    fact: str
    rivals: tuple[str, ...]

    def __str__(self) -> str:
        rivals = in_words(self.rivals, "or")
        if len(self.rivals) > _MOST_RIVALS:
            rivals = f"{len(self.rivals)} others"
        doubt = f" It cannot be told from {rivals}." if rivals else ""
        return f"The {self.title} is {self.name}, {self.fact}.{doubt}"


def extremes(variants: Sequence[Variant]) -> Iterator[Extreme]:
    edges = [
        NamedFigure(v.name, seat_edge(v.shares, v.fair_share), v.games)
        for v in variants
        if v.seats > 1
    ]
    turns = [entry.figure for entry in _entries(variants, TURNS.key)]
    length = ROLLS if all(_are_level(turns[0], other) for other in turns) else TURNS
    for title, entries, sign, measure, words in (
        ("fairest", edges, 1, SKILL, "where the best seat takes {} of the wins above a fair share"),
        ("shortest", _entries(variants, length.key), 1, length, f"with {{}} {length.label}"),
        ("deepest", _entries(variants, DEPTH.key), -1, DEPTH, "with {} Elo"),
    ):
        if len(entries) > 1:
            first, *rest = sorted(entries, key=lambda entry: round(sign * entry.figure.value, 9))
            rivals = tuple(other.name for other in rest if _are_level(first.figure, other.figure))
            yield Extreme(title, first.name, words.format(measure.shown(first.figure)), rivals)


def _entries(variants: Sequence[Variant], key: str) -> list[NamedFigure]:
    return [NamedFigure(v.name, v.figures[key], v.games) for v in variants if key in v.figures]


def seat_edge(shares: Sequence[Figure], fair: float) -> Figure:
    """How far the best seat's share is above a fair one."""
    best = max(shares, key=lambda share: share.value)
    return Figure(best.value - fair, best.low - fair, best.high - fair, best.exact)


def _are_level(one: Figure, other: Figure) -> bool:
    return abs(one.value - other.value) <= math.hypot(one.margin, other.margin) + 1e-9
