"""What actions have in common, so that a lesson about one bid carries over to others like it."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from piratedsl.encoding.numbering import Numbering
from piratedsl.engine.actions import Action
from piratedsl.expert.features import Singles

_MOST_VALUES = 32  # that are told apart in one argument


def action_traits(numbering: Numbering) -> tuple[tuple[str, ...], Singles]:
    """The traits' names, and a matrix with a row for each action that says which it has.

    The traits of `bid 3 5` are its name, a first argument of 3, and a second of 5.
    """
    values: dict[str, dict[object, int]] = defaultdict(dict)
    for action in numbering.numbers:
        for place, value in _arguments(action):
            values[place].setdefault(value, len(values[place]))
    columns: dict[str, int] = {}
    rows, traits = list[int](), list[int]()
    for action, number in numbering.numbers.items():
        own = [action.name]
        for place, value in _arguments(action):
            count = len(values[place])
            own.append(f"{place}/{values[place][value] * min(count, _MOST_VALUES) // count}")
        rows += [number] * len(own)
        traits += (columns.setdefault(name, len(columns)) for name in own)
    matrix = np.zeros((len(numbering), len(columns)), np.float32)
    matrix[rows, traits] = 1
    return tuple(columns), matrix


def _arguments(action: Action) -> Iterator[tuple[str, object]]:
    """A handful of dice counts as an argument for each face: how many of it there are."""
    for number, value in enumerate(action.args):
        if type(value) is tuple:
            yield from (
                (f"{action.name} {number} {x}s", value.count(x)) for x in dict.fromkeys(value)
            )
        else:
            yield f"{action.name} {number}", value
