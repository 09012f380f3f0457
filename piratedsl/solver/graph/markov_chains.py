"""Markov chains that mix too slowly to be swept, as systems of linear equations."""

from collections.abc import Callable
from functools import partial

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from piratedsl.solver.graph.positions import Floats, Integers

Mask = NDArray[np.bool_]
_MOST_DENSE = 400  # nodes, below which solving takes less time than importing scipy
_REFINEMENTS, _REFINED = 30, 1e-14


class Unsettled(Exception):
    """A loop's way out is too rare for floating point, or its best choices go in a circle."""


@frozen
class Chain:
    """Edges among nodes that are numbered from 0. A node with no edges absorbs."""

    size: int
    sources: Integers
    targets: Integers
    chances: Floats

    def reaching(self, goal: Mask) -> Mask:
        """The nodes that have some chance to come to the goal."""
        found = goal.copy()
        while len(new := self.sources[found[self.targets] & ~found[self.sources]]):
            found[new] = True
        return found

    def totals(self, is_free: Mask, known: Floats, gains: Floats) -> Floats:
        """By node, the mean of the edges' gains to come, plus the known value where play stops.

        The residual is taken from differences between neighbours, which keep their digits
        however slowly the chain mixes. So refinement brings the answer to full precision.
        """
        solve, values = self._solver(is_free), np.where(is_free, 0.0, known)
        # Play is sure to stop. If the factors cannot show that, a small change proves nothing.
        stopping = self._by(self.sources, self.chances * ~is_free[self.targets])[is_free]
        if not (abs(solve(stopping) - 1) < 0.1).all():
            raise Unsettled
        for _ in range(_REFINEMENTS):
            steps = self.chances * (values[self.targets] - values[self.sources] + gains)
            values[is_free] += (change := solve(self._by(self.sources, steps)[is_free]))
            if (abs(change) <= _REFINED * max(abs(values).max(), 1)).all():
                return values
        raise Unsettled

    def flow(self, is_free: Mask, entering: Floats) -> Floats:
        """The mean visits to each free node, and the chance that comes to rest at each other."""
        visits = np.zeros(self.size)
        visits[is_free] = self._solver(is_free, transposed=True)(entering[is_free])
        arrived = self._by(self.targets, visits[self.sources] * self.chances) * ~is_free
        if not (total := entering[is_free].sum()):
            return entering
        if not abs((scale := total / arrived.sum()) - 1) < 1e-3:
            raise Unsettled
        # Rounding errs almost wholly in how long play stays, and all that enters must leave.
        return np.asarray((visits + arrived) * scale + entering * ~is_free)

    def _by(self, nodes: Integers, amounts: Floats) -> Floats:
        return np.bincount(nodes, amounts, self.size).astype(np.float64)

    def _solver(self, is_free: Mask, transposed: bool = False) -> Callable[[Floats], Floats]:
        numbers, count = is_free.cumsum() - 1, int(is_free.sum())
        moves = self.sources != self.targets
        inner = moves & is_free[self.sources] & is_free[self.targets]
        diagonal = np.arange(count)
        rows = np.concatenate([diagonal, numbers[self.sources[inner]]])
        columns = np.concatenate([diagonal, numbers[self.targets[inner]]])
        leaving = self._by(self.sources, self.chances * moves)[is_free]
        entries = np.concatenate([leaving, -self.chances[inner]])
        places = (columns, rows) if transposed else (rows, columns)
        try:
            if count <= _MOST_DENSE:
                np.add.at(matrix := np.zeros((count, count)), places, entries)
                return partial(np.matmul, np.linalg.inv(matrix))
            from scipy.sparse import csc_array
            from scipy.sparse.linalg import splu

            solve: Callable[[Floats], Floats] = splu(csc_array((entries, places))).solve
        except (np.linalg.LinAlgError, RuntimeError):
            raise Unsettled from None
        return solve
