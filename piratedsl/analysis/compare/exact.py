"""The figures of a game that is small enough to solve."""

import numpy as np
from attrs import evolve

from piratedsl.analysis.compare.results.estimates import Figure
from piratedsl.diagnostics import RuleError
from piratedsl.errors import InputError
from piratedsl.language.rules import Rules
from piratedsl.solver import limits, objectives
from piratedsl.solver.effort import Effort
from piratedsl.solver.graph.game_graph import Graph
from piratedsl.solver.kernels.structs import CERTAIN, FIRST_SEAT, TURN
from piratedsl.solver.policy import Policy
from piratedsl.solver.search.explore import explore


def exact_figures(rules: Rules, players: int, memory: float) -> dict[str, Figure] | str:
    """Of perfect play, or else why the game cannot be played so, to follow its name."""
    game, effort = rules.tables(players)[0], Effort(memory)
    try:
        graph = explore(objectives.whole_game(game), [None] * game.seats, effort)
        policy = Policy.of(graph, effort)
        if (policy.stand_off or 0) > limits.TOLERANCE:
            return "comes to stand-offs in perfect play"
        visits = graph.visits(policy.choices)
        found = {"decisions": visits[graph.decisions].sum()}
        found["rolls"] = visits[graph.roles >= CERTAIN].sum()
        if objectives.costs_turns(game):
            found["turns"] = visits[graph.roles == TURN].sum()
        if game.solo:
            found["result"] = policy.start_values[0] * objectives.sign(game)
        else:
            found |= {f"seat_{seat}": share for seat, share in enumerate(policy.values[0])}
            shared = policy.values[graph.ends].max(axis=1) < 1
            found["shared_wins"] = visits[graph.ends[shared]].sum()
            skills = [_against_random(graph, policy, seat) for seat in range(game.seats)]
            found["skill"] = np.mean(skills)
    except RuleError:
        raise
    except InputError:  # too large, or its values do not settle
        return f"cannot be solved in {memory:g} GB"
    return {name: Figure.known(value) for name, value in found.items()}


def _against_random(graph: Graph, policy: Policy, seat: int) -> float:
    """The seat's share when every other seat's decisions are left to chance."""
    roles, nodes = graph.roles.copy(), graph.decisions
    nodes = nodes[roles[nodes] != FIRST_SEAT - seat]
    widths, kinds = np.unique(np.diff(graph.edge_at)[nodes], return_inverse=True)
    roles[nodes] = np.array([graph.chances.role((1,) * width) for width in widths.tolist()])[kinds]
    visits = evolve(graph, roles=roles).visits(policy.choices)
    shared = (1 - visits[graph.ends].sum()) / graph.positions.game.seats  # in stand-offs
    return float(visits[graph.ends] @ policy.values[graph.ends, seat] + shared)
