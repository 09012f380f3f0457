"""The whole tree of a small game for two, through `Position` alone, to check the solver by.

It merges nothing and cuts nowhere: an information set is all that a seat has ever seen.
"""

from collections import defaultdict

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import dok_array, hstack

from piratedsl import Position


class WholeTree:
    def __init__(self, rules):
        self.infosets = {}, {}  # by what was seen: the parent sequence, its own, and a position
        self.sequences = [1, 1]
        self.payoffs = defaultdict(float)
        self._walk(Position(rules, 2, manual_dice=True), 1.0, (0, 0), ((), ()))

    def _walk(self, position, chance, last, seen):
        if position.over:
            self.payoffs[last] += chance * position.shares[0]
            return
        views = position.view(0), position.view(1)
        seen = [
            hash((past, repr(view), repr(view.others), repr(view.history)))
            for past, view in zip(seen, views, strict=True)
        ]
        if (seat := position.seat) is None:
            for faces, likelihood in position.outcomes():
                (after := position.copy()).roll(faces)
                self._walk(after, chance * likelihood, last, seen)
            return
        if seen[seat] not in self.infosets[seat]:
            own = range(self.sequences[seat], self.sequences[seat] + len(position.actions))
            self.infosets[seat][seen[seat]] = last[seat], own, position
            self.sequences[seat] = own.stop
        parent, own, _ = self.infosets[seat][seen[seat]]
        assert parent == last[seat]
        for sequence, action in zip(own, position.actions, strict=True):
            (after := position.copy()).take(action)
            self._walk(after, chance, (last[0], sequence) if seat else (sequence, last[1]), seen)

    def _matrix(self):
        matrix = dok_array(tuple(self.sequences))
        for pair, payoff in self.payoffs.items():
            matrix[pair] = payoff
        return matrix.tocsr()

    def _constraints(self, seat):
        rows = dok_array((len(self.infosets[seat]) + 1, self.sequences[seat]))
        rows[0, 0] = 1
        for row, (parent, own, _) in enumerate(self.infosets[seat].values(), 1):
            rows[row, parent], rows[row, own.start : own.stop] = -1, 1
        return rows.tocsr()

    def value(self):
        """The first seat's share, by the linear program of Koller, Megiddo and von Stengel."""
        first, second, count = self._constraints(0), self._constraints(1), self.sequences[0]
        free = second.shape[0]
        return -linprog(
            -np.eye(1, count + free, count)[0],
            hstack([-self._matrix().T, second.T]),
            np.zeros(self.sequences[1]),
            hstack([first, dok_array((first.shape[0], free))]),
            np.eye(1, first.shape[0])[0],
            [(0, None)] * count + [(None, None)] * free,
        ).fun

    def against_best_reply(self, seat, chances):
        """The first seat's share if `seat` plays by `chances(position)`."""
        reach = np.ones(self.sequences[seat])
        for parent, own, position in self.infosets[seat].values():
            reach[own] = reach[parent] * np.array(chances(position))
        worths = self._matrix() @ reach if seat else reach @ self._matrix()
        for parent, own, _ in reversed(self.infosets[1 - seat].values()):
            worths[parent] += (max if seat else min)(worths[own])
        return worths[0]
