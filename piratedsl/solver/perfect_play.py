"""The perfect policy of a whole game, solved once and then kept in memory and on disk."""

import numpy as np

from piratedsl.ir.game import Game
from piratedsl.solver import objectives, solution_cache
from piratedsl.solver.effort import Effort
from piratedsl.solver.graph.positions import Positions
from piratedsl.solver.graph.reduction import Reduction
from piratedsl.solver.policy import Policy
from piratedsl.solver.search.explore import raise_dropped_errors
from piratedsl.solver.search.explorer import Explorer

_latest: dict[Game, Policy] = {}
_MOST_IN_MEMORY = 2  # one for each table


def perfect_policy(game: Game, effort: Effort) -> Policy:
    if game not in _latest:
        if len(_latest) == _MOST_IN_MEMORY:
            del _latest[next(iter(_latest))]
        _latest[game] = _recalled_or_solved(Reduction(objectives.whole_game(game), {}), effort)
    return _latest[game]


def _recalled_or_solved(reduction: Reduction, effort: Effort) -> Policy:
    """A solution is named by the code that matters, so a reworded rule file finds it again."""
    game = reduction.game
    objective = objectives.sign(game), objectives.costs_turns(game)
    name = solution_cache.name_for((reduction.source, reduction.layouts, *objective))
    raise_dropped_errors(reduction, ())
    with solution_cache.locked(name):
        if arrays := solution_cache.load(name, 5):
            keys, key_at, values, choices, stand_off = arrays
            return Policy(
                Positions(reduction, (keys, key_at)),
                values,
                choices,
                next(iter(stand_off.tolist()), None),
            )
        policy = Policy.of(Explorer(reduction, (), effort.memory, effort.report).graph(), effort)
        stand_off = np.array([] if policy.stand_off is None else [policy.stand_off])
        solution_cache.store(
            name, (*policy.positions.stored(), policy.values, policy.choices, stand_off)
        )
        return policy
