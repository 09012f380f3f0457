"""Turns a position's inputs into the features that the network is trained on.

An input gives a ramp from 0 to 1 between each pair of neighbouring knots, which for a small range
says "at least this much". One with several ramps also gives its own value, scaled.
"""

from itertools import pairwise

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Integers = NDArray[np.int64]

_MOST_KNOTS, _MOST_FEATURES = 16, 1_000
MOST_LEVELS = 512  # that the native code tells apart in one input


@frozen(eq=False)
class Features:
    """Feature n is `(clip(inputs[source[n]], low[n], high[n]) - centre[n]) * scale[n]`."""

    source: Integers
    low: Singles
    high: Singles
    centre: Singles
    scale: Singles

    @classmethod
    def fit(cls, inputs: Integers) -> "Features":
        """From a sample of positions, a row each. An input that never varies gives nothing."""
        most = int(np.clip(_MOST_FEATURES // inputs.shape[1], 2, _MOST_KNOTS))
        rows: list[tuple[float, ...]] = []
        for source, values in enumerate(inputs.T):
            if len(knots := np.unique(values)) > most:
                knots = np.unique(np.quantile(values, np.linspace(0, 1, most), method="nearest"))
            for low, high in pairwise(knots):
                rows.append((source, low, high, values.clip(low, high).mean(), 1 / (high - low)))
            if len(knots) > 2:
                margin = (knots[-1] - knots[0]) // 2  # better play goes beyond what was seen
                ends = knots[0] - margin, knots[-1] + margin
                rows.append((source, *ends, values.mean(), 0.5 / max(values.std(), 0.5)))
        source, *rest = np.array(rows or [(0, 0, 0, 0, 0)]).T
        return cls(source.astype(np.int64), *(column.astype(np.float32) for column in rest))

    def __len__(self) -> int:
        return len(self.source)

    def of(self, inputs: NDArray[np.generic]) -> Singles:
        return self._ramps(inputs.astype(np.float32).take(self.source, axis=1), slice(None))

    def levels(self, source: int) -> tuple[range, NDArray[np.intp], Singles]:
        """The values of an input that are told apart, its features, and those at each value."""
        own = np.flatnonzero(self.source == source)
        low, high = int(self.low[own].min()), int(self.high[own].max())
        values = range(low, high + 1, -(-(high + 1 - low) // MOST_LEVELS))
        middles = np.array(values, np.float32) + (values.step - 1) / 2
        return values, own, self._ramps(np.repeat(middles[:, None], len(own), axis=1), own)

    def _ramps(self, values: Singles, which: "slice | NDArray[np.intp]") -> Singles:
        np.maximum(values, self.low[which], out=values)
        np.minimum(values, self.high[which], out=values)
        values -= self.centre[which]
        values *= self.scale[which]
        return values
