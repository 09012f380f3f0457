"""What a fault costs in a solo game, where there is no rival to lose to."""

import math
from collections.abc import Collection

import attrs

from piratedsl.ratings.tally import Tally


def with_faults_scored(tallies: Collection[Tally], sign: int) -> list[Tally]:
    """Adds each faulted game to its bot's sums, as the worst result of any game in `tallies`.

    That covers the stand-in's finish of the faulted game, which the bot could have played
    itself, so no fault pays. `sign` is -1 if lower is better. A bot that finished no game is
    left out.
    """
    seen = [sign * result for tally in tallies for result in tally.extremes or ()]
    unseen = [_bound(tally, sign) for tally in tallies if not tally.extremes and _finished(tally)]
    scored = []
    for tally in filter(_finished, tallies):
        worst, faults = sign * min(seen if tally.extremes else seen + unseen), tally.faults[0]
        sums, squares = tally.seat_scores + faults * worst, tally.products + faults * worst**2
        scored.append(attrs.evolve(tally, seat_scores=sums, products=squares))
    return scored


def _finished(tally: Tally) -> float:
    return float(tally.deals - tally.faults[0])


def _bound(tally: Tally, sign: int) -> float:
    """The first release stored no extremes, but its sums limit them (Samuelson's inequality)."""
    count = _finished(tally)
    mean = float(tally.scores[0]) / count
    variance = max(tally.products[0, 0] / count - mean**2, 0)
    return sign * mean - math.sqrt(variance * (count - 1))
