"""Learns what the start of a turn is worth, by regression on practice games.

The first games are random, and each later batch is played with what the last one taught. A win
is fitted by logistic regression and a solo result by least squares. Targets are the fit's own
values a round later (n-step returns: Sutton and Barto, chapter 7), which are far less noisy than
how the games ended. Each column also enters times the nearness of the end, which is fitted first:
without that, a bot builds up its position when it should be finishing.
"""

import numpy as np
from attrs import frozen

from piratedsl.analysis.compare.lookahead.features import Features, Floats
from piratedsl.analysis.compare.lookahead.player import Integers, Practice, Values, lookahead_for
from piratedsl.analysis.compare.lookahead.records import Sum
from piratedsl.engine.dice_streams import key_from
from piratedsl.ir.game import Game

BREADTH = 32
_PRACTICE_BREADTH = 12
_BATCHES = 3
_ROWS, _WORDS = 12_000, 1_000_000  # in a batch, over all seats
_WORK = 3_000_000
_FADING = 0.5  # the weight of a batch against the next
_STEPS, _BACKUPS = 4, 8
_NEARNESS = 0.6  # to the end, of a state that has one more round to go
_RIDGE = 1.0
_KEY = "practice"


@frozen
class Training:
    values: Values
    work: float  # in a game, as moves tried


def train(game: Game) -> Training:
    """It depends on the rules alone."""
    player, batches = lookahead_for(game), list[Practice]()
    rows = max(min(_ROWS, _WORDS // game.state_words) // game.seats, 100)
    for batch in range(1 + _BATCHES):
        batches.append(player.practise(key_from(_KEY, batch), rows, _WORK, searching=batch > 0))
        values = _fitted(game, batches)
        player.use(values, _PRACTICE_BREADTH)
    work = batches[-1].work / len(batches[-1].lengths)
    return Training(values, work * BREADTH / _PRACTICE_BREADTH)


def _fitted(game: Game, batches: list[Practice]) -> Values:
    states, seats = np.concatenate([batch.states for batch in batches]), game.seats
    if not len(states):  # nobody gets a turn
        features = Features(game, blank := np.zeros((1, game.state_words), np.int64))
        return features.values(np.zeros((features.columns(blank).shape[1], len(Sum))))
    lengths = np.concatenate([batch.lengths for batch in batches])
    payoffs = np.concatenate([_payoffs(game, batch.scores) for batch in batches])
    sizes = np.array([len(batch.states) for batch in batches])
    trust = _FADING ** np.arange(len(batches))[::-1] * np.minimum(1, sizes[-1] / sizes.clip(1))
    trust = np.tile(np.repeat(trust, sizes), seats)
    turns_left = np.tile(np.repeat(lengths.cumsum(), lengths) - np.arange(len(states)), seats)
    features = Features(game, states)
    columns = features.columns(states)
    nearness = _Regression(columns, trust, logistic=True)
    nearness.fit(_NEARNESS ** ((turns_left - 1) / seats), steps=_STEPS)
    late = columns * nearness.values()[:, None]
    worth = _Regression(np.hstack([columns, late]), trust, logistic=not game.solo)
    worth.fit(targets := np.repeat(payoffs, lengths, axis=0).T.ravel(), steps=_STEPS)
    going_on = np.flatnonzero(turns_left > seats)
    for _ in range(_BACKUPS):
        targets[going_on] = worth.values()[going_on + seats]
        worth.step(targets)
    return features.values(np.column_stack([*np.split(worth.weights, 2), nearness.weights]))


class _Regression:
    """Ridge regression by Newton's method, on rows that are trusted more or less."""

    def __init__(self, columns: Floats, trust: Floats, logistic: bool) -> None:
        self._columns, self._trust, self._logistic = columns, trust, logistic
        self.weights = np.zeros(columns.shape[1])
        self._ridge = np.array([1e-6] + [_RIDGE] * (len(self.weights) - 1))

    def values(self) -> Floats:
        sums = self._columns @ self.weights
        return 1 / (1 + np.exp(-sums.clip(-30, 30))) if self._logistic else sums

    def fit(self, targets: Floats, steps: int) -> None:
        for _ in range(steps if self._logistic else 1):
            values = self.values()
            curvature = np.maximum(values * (1 - values), 0.02) if self._logistic else 1
            weighted = self._columns * np.sqrt(self._trust * curvature)[:, None]
            self._hessian = weighted.T @ weighted + np.diag(self._ridge)
            self.step(targets)

    def step(self, targets: Floats) -> None:
        """With the curvature that `fit` last found."""
        slope = (self._trust * (targets - self.values())) @ self._columns
        self.weights += np.linalg.solve(self._hessian, slope - self._ridge * self.weights)


def _payoffs(game: Game, scores: Integers) -> Floats:
    signed = scores * np.where(game.lowest_first, -1, 1)
    if game.solo:
        return signed[..., 0].astype(np.float64)
    ahead = np.ones(signed.shape[:2], np.bool_)
    for values in np.moveaxis(signed, 2, 0):
        ahead &= values == values.max(axis=1, keepdims=True, where=ahead, initial=values.min())
    return np.asarray(ahead / ahead.sum(axis=1, keepdims=True))
