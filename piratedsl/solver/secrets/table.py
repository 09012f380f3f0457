"""Solves one table of a game with secrets, with or without bots in its seats."""

from collections.abc import Sequence
from functools import partial

from attrs import frozen

from piratedsl.ir.game import Game
from piratedsl.solver.effort import Effort
from piratedsl.solver.secrets.cutting import with_code
from piratedsl.solver.secrets.equilibrium import Bounds, best_reply, evaluate
from piratedsl.solver.secrets.followed_bots import Player, graph_with
from piratedsl.solver.secrets.listing import MixedStrategy, strategy_of
from piratedsl.solver.secrets.machine_code import GameCode
from piratedsl.solver.secrets.policy import MixedPolicy


@frozen
class SolvedTable:
    bounds: Bounds  # they meet if any seat has a bot
    states: int
    strategy: MixedStrategy | None


def in_equilibrium(policy: MixedPolicy, table: int, rows: int, effort: Effort) -> SolvedTable:
    strategy = strategy_of(policy, [None, None], table, rows, effort) if rows > 0 else None
    return SolvedTable(policy.bounds, policy.states, strategy)


def with_bots(
    game: Game, players: Sequence[Player | None], table: int, rows: int, effort: Effort
) -> SolvedTable:
    """A seat with no player replies as well as can be."""
    return with_code(game, partial(_with_bots, players, table, rows, effort))


def _with_bots(
    players: Sequence[Player | None], table: int, rows: int, effort: Effort, code: GameCode
) -> SolvedTable:
    graph, strategy = graph_with(code, players, effort), None
    if None not in players:
        return SolvedTable(Bounds(value := evaluate(graph), value), graph.states, None)
    bounds = Bounds(value := best_reply(graph, players.index(None), records=True), value)
    if rows > 0:
        strategy = strategy_of(MixedPolicy.of(graph, bounds), players, table, rows, effort)
    return SolvedTable(bounds, graph.states, strategy)
