"""Best play of a turn whose states have no bound only because they include its rewards."""

from attrs import evolve, frozen

from piratedsl.analysis import goals, limits
from piratedsl.analysis.explore import Effort, explore
from piratedsl.analysis.graph import Graph
from piratedsl.analysis.policy import Policy
from piratedsl.language import code
from piratedsl.language.game import Game


@frozen
class BestPlay:
    graph: Graph
    policy: Policy


def best_for_rewards(turn: Game, name: str, sign: int, effort: Effort) -> BestPlay | None:
    """The turn solved as a solo game, if its result has rewards and it is small without them."""
    if not turn.solo or name not in turn.probes:
        return None
    probe = turn.probes[name]
    finish = code.Finish(((probe.expr,),))
    program = (
        evolve(b, exit=finish) if isinstance(b.exit, code.Finish) else b for b in turn.program
    )
    game = evolve(turn, program=tuple(program), lowest_first=(sign < 0,), result_name=name)
    if not goals.rewards_of(game).weights:
        return None
    trial = evolve(effort, memory=min(effort.memory, limits.REWARD_TRIAL_MEMORY))
    try:
        graph = explore(_bound(goals.whole_game(game), probe.subject), [None], trial)
    except limits.TooLargeError:
        return None
    return BestPlay(graph, Policy.of(graph, effort))


def _bound(game: Game, subject: code.Local) -> Game:
    """With the only player as the subject of every step."""

    def bound(step: code.Step) -> code.Step:
        if isinstance(step, code.Set):
            return evolve(step, value=code.Let(subject, code.Const(0), step.value))
        return step

    program = (evolve(block, steps=tuple(map(bound, block.steps))) for block in game.program)
    return evolve(game, program=tuple(program))
