"""Native code that looks up the values of a decision's real moves in an evaluated turn."""

import math

from piratedsl.codegen.builder import Memory, Module, Word
from piratedsl.codegen.typed_values import Narrow, RealCell, Reals, give_if, pick
from piratedsl.engine.turns.kernels.expand import Expander
from piratedsl.engine.turns.kernels.order import step_at, step_of
from piratedsl.engine.turns.kernels.states import States, node_at
from piratedsl.engine.turns.kernels.structs import ABSENT, GraphData, Node, Step, Turn
from piratedsl.engine.turns.kernels.values import lanes_for
from piratedsl.engine.turns.split import Split

_TIE = 1e-12  # values this close are equal, so that rounding never picks the action


def write_rate(module: Module, split: Split, dice_part: Expander, tail: Expander) -> None:
    """rate(turn, state, moves, count) -> the best move, or ABSENT if the graphs lack one."""
    game = split.tail.game
    states, width = States(game), lanes_for(game.seats).width
    for expander in (dice_part, tail):
        _write_follow(module, states, expander)
    function, (turn, given, moves), (count,) = module.function("rate", 3, 1)
    state, context = function.array(states.words), turn[Turn.CONTEXT].memory()
    states.copy(state, context)  # fills the padding
    state.copy_from(given, game.state_words)
    follower = function.cell(0)
    with function.when(tail.in_dice_part(state)):
        mask = states.masks(function, "context", split.context, states.seat(state))
        give_if(turn[Turn.DICE_PART].equals(0) | states.differ(state, context, mask), ABSENT)
        follower.value = _followers(turn[Turn.DICE_PART].memory(), state, count, dice_part)

    ratings, best = Reals(turn[Turn.RATINGS].memory()), RealCell(function, -math.inf)
    with function.counting(0, count) as number:
        move = moves.at(number * game.move_words)
        stays = tail.in_dice_part(move)
        graph, step = stays.pick(turn[Turn.DICE_PART], turn[Turn.TAIL]).memory(), function.cell(-1)
        with function.when(stays.equals(0)):
            step.value = function.call("follow_tail", turn, graph, state, move)
        with function.when(stays & follower.value.equals(0)):
            step.value = function.call("follow_dice_part", turn, graph, state, move)
        with function.when(stays & follower.value.differs(0)):
            known = Narrow(graph[GraphData.FOLLOWERS].memory())
            with function.when(known[follower.value].equals(0)):
                known[follower.value] = (
                    function.call("follow_dice_part", turn, graph, state, move) + 1
                )
            step.value, follower.value = known[follower.value] - 1, follower.value + 1
        give_if(step.value < 0, ABSENT)
        with function.when(mark := graph[GraphData.MARK]):
            give_if(step_at(graph, step.value)[Step.MARK] < mark, ABSENT)
        values = Reals(graph[GraphData.VALUES].memory())
        ratings[number] = value = values[step.value * width + state[game.slots[game.actor]]]
        best.value = pick(value > best.value, value, best.value)
    enough = best.value - (abs(best.value) + 1.0) * _TIE
    with function.counting(0, count) as number:
        give_if(ratings[number] > enough, number)
    function.give(0)


def _write_follow(module: Module, states: States, expander: Expander) -> None:
    """follow_NAME(turn, graph, state, move) -> the step that the move leads to, or ABSENT."""
    function, (turn, graph, state, move), _ = module.function(f"follow_{expander.name}", 4)
    states.copy(child := function.array(states.words), state)
    child.copy_from(move, states.game.move_words)
    give_if(expander.advance(child, turn[Turn.CHILD_MOVES].memory()) < 0, 0)
    node = function.call("find", graph, child, expander.normalise(child, child), 1)
    give_if(node < 0, ABSENT)
    function.give(step_of(graph, node))


def _followers(graph: Memory, state: Memory, count: Word, dice_part: Expander) -> Word:
    """Where a kept graph notes the steps after this decision's moves, or 0 if it has no room."""
    function, first = graph.function, graph.function.cell(0)
    with function.when(room := graph[GraphData.FOLLOWER_ROOM]):
        masked = function.array(States(dice_part.part.game).words)
        number = function.call("find", graph, masked, dice_part.normalise(masked, state), 1)
        with function.when(number >= 0):
            node, known = node_at(graph, number), Narrow(graph[GraphData.FOLLOWERS].memory())
            with function.when(node[Node.FOLLOWERS].equals(0) & (known[0] + count <= room)):
                node[Node.FOLLOWERS] = known[0] + 1
                known[0] += count
            first.value = node[Node.FOLLOWERS]
    return first.value
