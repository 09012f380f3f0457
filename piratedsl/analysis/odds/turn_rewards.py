"""Best play of a turn whose states have no bound only because they include its rewards."""

from attrs import evolve, frozen

from piratedsl.ir import code
from piratedsl.ir.game import Game
from piratedsl.ir.rewrite import GameEditor
from piratedsl.solver import limits, objectives
from piratedsl.solver.effort import Effort
from piratedsl.solver.graph.game_graph import Graph
from piratedsl.solver.policy import Policy
from piratedsl.solver.search.explore import explore


@frozen
class BestPlay:
    graph: Graph
    policy: Policy


def best_for_rewards(turn: Game, name: str, sign: int, effort: Effort) -> BestPlay | None:
    """The turn solved as a solo game, if its result has rewards and it is small without them."""
    if not turn.solo or name not in turn.probes:
        return None
    probe, editor = turn.probes[name], GameEditor(turn)
    editor.replace_finish(code.Finish(((probe.expr,),)))
    game = editor.game(lowest_first=(sign < 0,), result_name=name)
    if not objectives.rewards_of(game).weights:
        return None
    trial = evolve(effort, memory=min(effort.memory, limits.REWARD_TRIAL_MEMORY))
    try:
        graph = explore(_bound(objectives.whole_game(game), probe.subject), [None], trial)
    except limits.TooLargeError:
        return None
    return BestPlay(graph, Policy.of(graph, effort))


def _bound(game: Game, subject: code.Local) -> Game:
    """With the only player as the subject of every step."""

    def bound(step: code.Step) -> code.Step:
        if isinstance(step, code.Set):
            return evolve(step, value=code.Let(subject, code.Const(0), step.value))
        return step

    editor = GameEditor(game)
    editor.replace_steps(lambda step: [bound(step)])
    return editor.game()
