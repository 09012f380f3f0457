"""Which candidate is nearest to the target, and which are still in doubt."""

import math
from collections.abc import Mapping

from piratedsl.analysis.compare.results.differences import caution
from piratedsl.analysis.compare.results.estimates import Figure
from piratedsl.analysis.tune.grid import Point
from piratedsl.analysis.tune.target import Target

_SAME = 1e-9  # the solver's tolerance
_LOOKS = 4  # allowed for at each candidate, which is looked at again as its games double


class Contenders:
    """The `best` point, its `ties`, and the rivals that more games would settle, which are `open`.

    A rival is beaten if chance cannot explain its gap, allowing for all that were looked at. It
    ties if the gap is surely less than half of what the target allows. `reached` is None while
    the games cannot tell.
    """

    def __init__(self, target: Target, figures: Mapping[Point, Figure]) -> None:
        ranked = sorted(figures, key=lambda point: (round(target.miss(figures[point]), 9), point))
        self.best, widening = ranked[0], caution(_LOOKS * len(figures))
        leader = figures[self.best]
        self.ties, self.open = list[Point](), list[Point]()
        for point in ranked[1:]:
            gap = target.miss(figures[point]) - target.miss(leader)
            margin = math.hypot(figures[point].margin, leader.margin)
            if gap <= widening * margin + _SAME:
                is_tie = not margin or gap + margin <= target.within / 2
                (self.ties if is_tie else self.open).append(point)
        self.reached: bool | None = None
        hopeful = [p for p in ranked if _least_miss(target, figures[p]) <= target.within + _SAME]
        if target.miss(leader) + leader.margin <= target.within + _SAME:
            self.reached = True
        elif not hopeful:
            self.reached = False
        doubts = [*self.open, *(hopeful if self.reached is None else ())]
        self.in_doubt = sorted({self.best, *doubts}) if doubts else []


def _least_miss(target: Target, figure: Figure) -> float:
    return max(figure.low - target.value, target.value - figure.high, 0)
