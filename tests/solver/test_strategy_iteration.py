"""Strategy iteration on random loops for two, against every pair of strategies."""

from itertools import product
from random import Random

import numpy as np
import pytest

from piratedsl.solver.graph.strategy_iteration import Loop, StrategyIteration

MEMBERS, EXITS = 9, 3


def random_loop(random):
    """Seat 0, seat 1 and chance take turns, so all endless play is a stand-off."""
    seats = np.array([0, 1, -1] * (MEMBERS // 3))
    onward = [[*range((n + 1) % 3, MEMBERS, 3)] * 2 + [MEMBERS + n // 3] for n in range(MEMBERS)]
    targets = np.array([random.choices(places, k=2) for places in onward]).ravel()
    sources = np.repeat(np.arange(MEMBERS), 2)
    chances = np.where(seats[sources] < 0, 0.5, 1.0)
    nodes, firsts = np.arange(MEMBERS + EXITS), 2 * np.arange(MEMBERS)
    return Loop(nodes, firsts, seats, seats >= 0, sources, targets, chances, 0 * chances)


def by_brute_force(loop, payoffs, found):
    """Seat 0's share under best play, and when each seat's found choices meet a best reply."""

    def shares(first, second):
        choices = np.zeros(MEMBERS, np.int32)
        choices[0::3], choices[1::3] = first, second
        steps, taken = np.diag(1.0 * ~loop.is_member), loop.taken(choices)
        np.add.at(steps, (loop.sources[taken], loop.targets[taken]), loop.chances[taken])
        return 0.5 + np.linalg.matrix_power(steps, 2**14)[:, MEMBERS:] @ (payoffs - 0.5)

    strategies = list(product(range(2), repeat=MEMBERS // 3))
    table = np.array([[shares(a, b) for b in strategies] for a in strategies])
    first, second = (strategies.index(tuple(found[seat::3])) for seat in (0, 1))
    return table.min(axis=1).max(axis=0), table[first].min(axis=0), table[:, second].max(axis=0)


def test_it_finds_the_value_from_any_start():
    random = Random(1)
    for _ in range(100):
        loop, payoffs = random_loop(random), np.array(random.choices([0, 0.2, 0.7, 1], k=EXITS))
        values = np.zeros((MEMBERS + EXITS, 2))
        values[MEMBERS:] = np.stack([payoffs, 1 - payoffs], axis=1)
        choices = np.array(random.choices([0, 1], k=MEMBERS), np.int32)
        StrategyIteration(loop, values, choices).run(is_evaluated=False)
        for shares in by_brute_force(loop, payoffs, choices):
            assert values[:, 0] == pytest.approx(shares, abs=1e-9)
