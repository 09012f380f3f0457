"""Tries candidates, and plays those in doubt, until the best is known or the budget is spent."""

from collections.abc import Callable, Iterable

from piratedsl.analysis.compare.inputs import VariantSpec
from piratedsl.analysis.compare.results.estimates import Figure
from piratedsl.analysis.tune.candidates import Candidate, Trials
from piratedsl.analysis.tune.contenders import Contenders
from piratedsl.analysis.tune.grid import Grid, Point
from piratedsl.analysis.tune.target import measure_in

# How many candidates are all tried, and how many a wider search tries. Training is what costs.
_ALL, _MOST = 32, 200
_ALL_IF_TRAINED, _MOST_IF_TRAINED = 4, 24


class Search:
    """`unsolved` has, for each point that cannot be played perfectly, the reason."""

    def __init__(
        self, grid: Grid, subject: Callable[[Point], VariantSpec], trials: Trials, trains: bool
    ) -> None:
        self._grid, self._subject, self._trials = grid, subject, trials
        self.candidates, self.unsolved = dict[Point, Candidate](), dict[Point, str]()
        points = grid.start(_ALL_IF_TRAINED if trains else _ALL)
        self._try(grid.corners if trials.is_perfect else points)
        if self.candidates:  # if no corner can be solved, it is a waste to try the rest
            self._try(points)
            self._close_in(_MOST_IF_TRAINED if trains else _MOST)

    @property
    def figures(self) -> dict[Point, Figure]:
        return {point: each.figure for point, each in self.candidates.items() if each.figure}

    @property
    def contenders(self) -> Contenders:
        return Contenders(self._trials.target, self.figures)

    @property
    def _tried(self) -> set[Point]:
        return self.candidates.keys() | self.unsolved.keys()

    def _try(self, points: Iterable[Point]) -> None:
        subjects = {point: self._subject(point) for point in points if point not in self._tried}
        for subject in subjects.values():
            measure_in(subject.game, self._trials.target.measure.key)
        found = self._trials.new([*subjects.values()]) if subjects else []
        for point, each in zip(subjects, found, strict=True):
            if isinstance(each, str):
                self.unsolved[point] = each
            else:
                self.candidates[point] = each

    def _close_in(self, most: int) -> None:
        """New candidates come first, so that no games go to one that a neighbour will replace."""
        trials = self._trials
        while trials.planner.budget.seconds_left > 0:
            offsets = {p: figure.value - trials.target.value for p, figure in self.figures.items()}
            if len(self._tried) < most and (points := self._grid.refine(offsets, self._tried)):
                self._try(points)
                continue
            doubts = [self.candidates[point] for point in self.contenders.in_doubt]
            if not (doubts := [candidate for candidate in doubts if trials.can_play(candidate)]):
                return
            fewest = min(candidate.games for candidate in doubts)
            trials.play([candidate for candidate in doubts if candidate.games < 2 * fewest])
