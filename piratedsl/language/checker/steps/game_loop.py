"""The frame that every game shares: rounds of turns, with the rules hung on their events."""

from attrs import evolve

from piratedsl.diagnostics import problem
from piratedsl.ir.code import NUMBER, Const, Expr, Note, Read, Reseed
from piratedsl.language.checker.scope import IN_ROUND, IN_TURN, LASTING, Scope, positive
from piratedsl.language.checker.steps import actions
from piratedsl.language.checker.steps.assignment_targets import restart
from piratedsl.language.checker.steps.block_builder import BlockBuilder
from piratedsl.language.checker.steps.context import Closing, Context
from piratedsl.language.checker.steps.control_flow import lower_step
from piratedsl.language.checker.steps.events import ordered_rules
from piratedsl.language.checker.unit import Unit
from piratedsl.language.checker.values import ONE, op
from piratedsl.language.document import Piece
from piratedsl.language.parsing.parser import parse_expression
from piratedsl.text import closest

# Streams of dice are numbered round << 32 | turn in the round << 8 | lane.
_ROUND_START_LANE, _ROUND_END_LANE, _FIRST_SEAT_LANE = 0, 1, 2


def write_game(unit: Unit, flow: BlockBuilder) -> None:
    """Everything up to the ranking."""
    over = flow.label()
    scope = Scope(unit, "the game", LASTING)
    game = Context(scope, flow, ordered_rules(unit), lower_step, over, Closing.game)
    _reseed(game, Const(_ROUND_START_LANE))
    _start_state(game, "game", "player")
    game.fire("game start")
    _rounds(evolve(game, scope=evolve(scope, visible=IN_ROUND), can_end=Closing.round))
    flow.start(over)
    game.fire("game end", each_stops_alone=True)
    _check_unreached(game)


def _rounds(context: Context) -> None:
    flow, unit = context.flow, context.scope.unit
    top, closing = flow.label(), flow.label()
    flow.start(top)
    hint = "See that the game comes to an end however it is played."
    ends = unit.merged.section("settings")["ends"]
    flow.tick("round", ends.value.place, "the game has not ended", hint)
    flow.set(unit.round, op("add", Read(unit.round), 1))
    flow.set(flow.closing, Closing.turn.value)
    _reseed(context, Const(_ROUND_START_LANE))
    flow.add(Note("round start"))
    _start_state(context, "round")
    evolve(context, stop=closing).fire("round start")
    _turns(evolve(context, stop=closing))
    flow.start(closing)
    _reseed(context, Const(_ROUND_END_LANE))
    context.fire("round end", each_stops_alone=True)
    flow.add(Note("round end"))
    flow.leave_if(op("equal", Read(flow.closing), Closing.game.value), context.stop)
    flow.leave_unless(_condition("ends", context.scope), top)


def _turns(context: Context) -> None:
    flow, unit = context.flow, context.scope.unit
    seat = Read(flow.turn_seat)
    next_seat, again, passed = flow.label(), flow.label(), flow.label()
    flow.set(seat, Read(unit.first_player))
    with flow.temporary(NUMBER, unit.seats) as waiting:
        flow.start(next_seat)
        flow.leave_unless(_condition("plays", context.scope.for_player(seat)), passed)
        with flow.temporary(NUMBER, _FIRST_SEAT_LANE) as lane:
            flow.start(again)
            _reseed(context, op("add", lane, seat))
            flow.set(flow.again, 0)
            scope = evolve(context.scope, visible=IN_TURN).for_player(seat)
            _turn(evolve(context, scope=scope, stop=flow.label(), can_end=Closing.turn))
            flow.leave_if(positive(Read(flow.closing)), context.stop)
            flow.set(lane, op("add", lane, 1 << 8))
            flow.leave_if(Read(flow.again), again)
        flow.start(passed)
        flow.set(seat, op("remainder", op("add", seat, 1), unit.seats))
        flow.set(waiting, op("subtract", waiting, 1))
        flow.leave_if(positive(waiting), next_seat)


def _turn(context: Context) -> None:
    flow, unit = context.flow, context.scope.unit
    turns = Read(unit.turns, Read(flow.turn_seat))
    flow.set(turns, op("add", turns, 1))
    flow.add(Note("turn start"))
    _start_state(context, "turn")
    context.fire("turn start")
    offered = [a for a in actions.written_actions(unit) if a.decision == actions.TURN]
    if offered:
        flow.start(top := flow.label())
        actions.offer(actions.TURN, offered[0].piece.key, context)
        flow.jump(top)
    flow.start(context.stop)
    context.fire("turn end", each_stops_alone=True)
    flow.add(Note("turn end"))


def _start_state(context: Context, *scopes: str) -> None:
    unit = context.scope.unit
    context.flow.add(Note("effect"))
    for variable in unit.state.values():
        if variable.scope in scopes:
            seats = map(Const, range(unit.seats)) if variable.scope == "player" else None
            for seat in seats or [context.scope.subject]:
                restart(variable, seat, context, fresh="game" in scopes)


def _reseed(context: Context, lane: Expr) -> None:
    this_round = op("multiply", Read(context.scope.unit.round), 1 << 32)
    context.flow.add(Reseed(op("add", this_round, lane)))


def _condition(setting: str, scope: Scope) -> Expr:
    piece = scope.unit.merged.section("settings").get(setting)
    with scope.unit.problems.gathered():
        if piece:
            return evolve(scope, title=piece.title).truth(parse_expression(piece.value))
    return ONE


def _check_unreached(game: Context) -> None:
    """Rules and actions that nothing sets off still get checked, in blocks that are dropped."""
    unit, flow = game.scope.unit, BlockBuilder()
    scope = evolve(game.scope, visible=IN_TURN).for_player(Read(flow.turn_seat))
    context = evolve(game, scope=scope, flow=flow, can_end=Closing.turn)
    for rule in game.rules:
        if rule.piece.name not in unit.reached:
            context.fire(rule.event)
    for action in actions.written_actions(unit):
        if action.decision not in (*unit.decisions, actions.TURN):
            _warn_unasked(action.parts["decides"], unit)
            actions.offer(action.decision, action.piece.key, context)


def _warn_unasked(decides: Piece, unit: Unit) -> None:
    meant = closest(decides.text, unit.decisions)
    hint = f"Did you mean '{meant}'?" if meant else f"Add a rule with 'decide {decides.text}'."
    warning = problem(decides.value.place, f"no rule asks for the decision '{decides.text}'", hint)
    if warning not in unit.merged.warnings:
        unit.merged.warnings.append(warning)
