"""The values that may be tried, and which to try next when there are too many for all.

A wide search starts from a coarse grid. It halves the boxes of that grid whose corners lie on both
sides of the target, which for one parameter is bisection, and then those beside the best so far.
"""

import math
from collections.abc import Container, Iterable, Mapping
from itertools import pairwise, product
from numbers import Integral

from piratedsl.analysis.compare.inputs import Sweep, values_of
from piratedsl.errors import InputError

MOST_PARAMETERS, MOST_VALUES = 4, 100_000
Point = tuple[int, ...]  # for each parameter, the index of a value
Box = tuple[tuple[int, int], ...]  # for each parameter, the indexes at its two ends


class Grid:
    def __init__(self, vary: Sweep) -> None:
        if not isinstance(vary, Mapping) or not 1 <= len(vary) <= MOST_PARAMETERS:
            raise InputError(f"--vary from 1 to {MOST_PARAMETERS} parameters, such as goal=20..80.")
        self.values = {name: _whole_numbers(name, given) for name, given in vary.items()}
        self._sizes = [len(values) for values in self.values.values()]
        self._boxes: list[Box] = []

    def __len__(self) -> int:
        return math.prod(self._sizes)

    def at(self, point: Point) -> dict[str, int]:
        pairs = zip(self.values.items(), point, strict=True)
        return {name: values[index] for (name, values), index in pairs}

    @property
    def corners(self) -> list[Point]:
        return list(product(*(sorted({0, size - 1}) for size in self._sizes)))

    def start(self, most: int) -> list[Point]:
        """Every point, if they are no more than `most`. Else a coarse grid, with the corners."""
        if len(self) <= most:
            self._boxes = []
            return list(product(*map(range, self._sizes)))
        steps = max(1, min(4, int(most ** (1 / len(self._sizes))) // 2))
        marks = [
            sorted({(size - 1) * step // steps for step in range(steps + 1)})
            for size in self._sizes
        ]
        self._boxes = list(_boxes_between(marks))
        return list(product(*marks))

    def refine(self, offsets: Mapping[Point, float], tried: Container[Point]) -> list[Point]:
        """New points, from one box. `offsets` has how far each figure is above the target."""
        best = min(offsets, key=lambda point: abs(offsets[point]))
        while True:
            wide = [box for box in self._boxes if any(high - low > 1 for low, high in box)]
            corners = {box: [offsets[p] for p in product(*box) if p in offsets] for box in wide}
            promising = [box for box in wide if len({each < 0 for each in corners[box]}) > 1]
            promising = promising or [box for box in wide if best in product(*box)]
            if not promising:
                return []
            box = min(promising, key=lambda box: min(map(abs, corners[box])))
            marks = [sorted({low, (low + high) // 2, high}) for low, high in box]
            self._boxes.remove(box)
            self._boxes += _boxes_between(marks)
            if new := [point for point in product(*marks) if point not in tried]:
                return new


def _boxes_between(marks: Iterable[list[int]]) -> Iterable[Box]:
    return product(*(list(pairwise(each)) or [(each[0], each[0])] for each in marks))


def _whole_numbers(name: str, given: str | Iterable[object]) -> list[int]:
    values = values_of(name, given, MOST_VALUES)
    if len(values) > MOST_VALUES:
        raise InputError(f"--vary: '{name}' has more than {MOST_VALUES:,} values.")
    numbers = set()
    for value in values:
        try:
            numbers.add(int(str(value) if isinstance(value, str | Integral) else ""))
        except ValueError:
            raise InputError(
                f"--vary takes whole numbers, and '{name}' has {value!r}.\n"
                "To try other values, use `pirate-sim compare --sweep`."
            ) from None
    return sorted(numbers)
