"""Adds finished games to the sums from which figures come."""

import numpy as np
from numpy.typing import NDArray

from piratedsl.analysis.compare.play.instrumentation import Meters
from piratedsl.analysis.compare.results.estimates import Sums
from piratedsl.ir.game import Game
from piratedsl.ratings.tally import Floats
from piratedsl.solver.objectives import sign

Integers = NDArray[np.int64]


class OutOfRoom(Exception):
    """A game had more turns than the log of an expression holds."""


def add_outcomes(sums: Sums, game: Game, payoffs: Floats, stuck: NDArray[np.bool_]) -> None:
    """`payoffs` has a row for each game, and may have had its luck taken off."""
    if game.solo:
        sums.add_games("result", payoffs[:, 0] * sign(game))
    else:
        for seat in range(game.seats):
            sums.add_games(f"seat_{seat}", payoffs[:, seat])
    sums.add_games("stand_offs", stuck)


def add_meters(
    sums: Sums, meters: Meters, ends: Integers, payoffs: Floats, stuck: NDArray[np.bool_]
) -> None:
    """From the games' last states and true payoffs. A stand-off has no length, and is left out."""
    pieces = {("rules", name): meter for name, meter in meters.rules.items()}
    pieces |= {("actions", name): meter for name, meter in meters.actions.items()}
    for piece, meter in pieces.items():
        sums.add(("seen", piece), ends[:, meters.words(meter)].sum(axis=0, dtype=float))
    if stuck.all():
        return
    ends, payoffs = ends[~stuck], payoffs[~stuck]
    counted = {"turns": meters.turns, "rolls": meters.rolls, "decisions": meters.decisions}
    for key, meter in (*counted.items(), *pieces.items()):
        sums.add_games(key, ends[:, meters.words(meter)])
    turns = ends[:, meters.words(meters.turns).start]
    for term, log in meters.logs.items():
        if turns.max() > meters.room:
            raise OutOfRoom
        sums.add_values(
            term, ends[:, meters.words(log)][np.arange(log.size) < turns[:, None]], turns
        )
    for term, final in meters.finals.items():
        sums.add_values(term, ends[:, meters.words(final)].ravel(), np.full(len(ends), final.size))
    if meters.game.solo:
        return
    sums.add_games("shared_wins", payoffs.max(axis=1) < 1)
    if meters.follows_leads:
        behind, rounds = (ends[:, meters.words(m)] for m in (meters.last_behind, meters.rounds))
        sums.add_games("lead_changes", ends[:, meters.words(meters.lead_changes)])
        sums.add_games("comebacks", ((payoffs == 1) & (2 * behind >= rounds)).any(axis=1))
