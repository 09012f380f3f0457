"""Gathers the values of a distribution into few enough bars to draw."""

from collections.abc import Mapping
from itertools import accumulate, groupby
from typing import Any

from piratedsl.records.action_text import value_text

Groups = list[tuple[str, list[Any]]]  # each label, with the values under it

_MOST_GROUPS = 40
_THIN_TAIL = 1e-4  # of the chance, at either end of a long histogram


def value_groups(chances: Mapping[Any, float], is_scale: bool) -> Groups:
    """The values of a scale are numbers, in order."""
    if len(chances) <= _MOST_GROUPS:
        return [(value_text(value), [value]) for value in chances]
    return _in_ranges(chances) if is_scale else _likeliest(chances)


def _in_ranges(chances: Mapping[int, float]) -> Groups:
    """Ranges of a round width, with a thin tail at either end gathered into one."""
    totals = list(zip(chances, accumulate(chances.values()), strict=True))
    low = next(value for value, total in totals if total > _THIN_TAIL)
    high = next(value for value, total in totals if total > 1 - _THIN_TAIL)
    widths = (digit * 10**power for power in range(10) for digit in (1, 2, 5))
    width: int = next(width for width in widths if (high - low) // width < _MOST_GROUPS - 3)

    def place(value: int) -> int:
        return min(max(value // width, low // width - 1), high // width + 1)

    groups = [list(values) for _, values in groupby(chances, place)]
    return [(f"{g[0]}..{g[-1]}" if len(g) > 1 else str(g[0]), g) for g in groups]


def _likeliest(chances: Mapping[Any, float]) -> Groups:
    kept = set(sorted(chances, key=lambda value: -chances[value])[: _MOST_GROUPS - 1])
    rest = [value for value in chances if value not in kept]
    alone = [(value_text(value), [value]) for value in chances if value in kept]
    return [*alone, (f"{len(rest):,} others", rest)]
