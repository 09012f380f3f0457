"""Lowers a step to blocks. `if`, loops, `end` and `decide` are here; effects.py has the rest."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from attrs import evolve

from piratedsl.diagnostics import error
from piratedsl.ir import limits
from piratedsl.ir.build import op
from piratedsl.ir.code import NUMBER, PLAYER, Expr, Local, Note, Read
from piratedsl.language.checker.expressions import lists
from piratedsl.language.checker.steps import actions, drawing, effects, secrecy
from piratedsl.language.checker.steps.context import Closing, Context
from piratedsl.language.checker.values import Bind, Typed, staged
from piratedsl.language.parsing import syntax
from piratedsl.language.parsing.parser import too_deep


def lower_step(step: syntax.Step, context: Context) -> None:
    scope = context.scope
    if scope.depth > limits.NESTING:
        raise too_deep(step.span)
    scope.unit.grow(4, step.span)
    context = evolve(context, scope=evolve(scope, depth=scope.depth + 1))
    if type(step) in _STEERING:
        _STEERING[type(step)](step, context)
    else:
        place = scope.unit.place(context.rule, scope)
        ends_turn = isinstance(step, syntax.End) and step.words.text.split()[1] == "turn"
        context.blocks.add(Note("effect", context.rule, place, ends_turn))
        _EFFECTS[type(step)](step, context)


def _steps(step: syntax.Steps, context: Context) -> None:
    for part in step.steps:
        with context.scope.unit.problems.gathered():
            context.run(part)


def _if(step: syntax.IfStep, context: Context) -> None:
    blocks = context.blocks
    otherwise, done = blocks.label(), blocks.label()
    with context.scope.unit.problems.gathered():
        blocks.leave_unless(context.scope.truth(step.condition), otherwise)
    context.run(step.then)
    blocks.jump(done)
    blocks.start(otherwise)
    if step.otherwise:
        context.run(step.otherwise)
    blocks.start(done)


def _while(step: syntax.WhileStep, context: Context) -> None:
    blocks = context.blocks
    top, done = blocks.label(), blocks.label()
    blocks.start(top)
    blocks.leave_unless(context.scope.truth(step.condition), done)
    what = f"in {context.scope.title}: this loop is still running"
    blocks.tick("while", step.span, what, "Its steps must make the condition false at some point.")
    context.run(step.body)
    blocks.jump(top)
    blocks.start(done)


def _for(step: syntax.ForStep, context: Context) -> None:
    blocks = context.blocks
    seq = lists.members(step.binder, context.scope)[0]
    top, onward, done = blocks.label(), blocks.label(), blocks.label()
    stored: list[Bind] = []
    with ExitStack() as held:

        def store(local: Local, value: Typed) -> Read:
            """What an expression would bind must outlast rolls and decisions in the body."""
            copy = held.enter_context(blocks.temporary(value.type, known(value.expr)))
            stored.append(Bind(local, Typed(copy, value.type)))
            return copy

        def known(expr: Expr) -> Expr:
            return staged(stored, expr)

        for bind in seq.setup:
            store(bind.local, bind.value)
        cursor = store(seq.cursor, Typed(seq.low, NUMBER))
        blocks.start(top)
        blocks.leave_if(op("less", known(seq.high), cursor), done)
        what = f"in {context.scope.title}: this loop is still running"
        blocks.tick("for", step.span, what, "Go through a shorter list.")
        for stage in seq.stages:
            if isinstance(stage, Bind):
                item = Typed(store(stage.local, stage.value), stage.value.type)
            else:
                blocks.leave_unless(known(stage.condition), onward)
        context.run(step.body, lists.entered(step.binder, item, context.scope))
        blocks.start(onward)
        blocks.set(cursor, op("add", cursor, 1))
        blocks.jump(top)
    blocks.start(done)


def _end(step: syntax.End, context: Context) -> None:
    closing = Closing[step.words.text.split()[1]]
    if closing < context.can_end:
        hint = f"Here you can write 'end {context.can_end.name}'."
        raise error(step.span, f"there is no {closing.name} to end here", hint)
    blocks = context.blocks
    if closing > Closing.turn:
        blocks.set(blocks.closing, op("max", Read(blocks.closing), closing.value))
    context.halt()


def _play_again(step: syntax.PlayAgain, context: Context) -> None:
    if "turn" not in context.scope.visible:
        raise error(step.span, "there is no turn to follow here", "Use it during a turn.")
    what = f"in {context.scope.title}: the same player is still playing again"
    context.blocks.tick("turn", step.span, what, "Give it a condition that is not always true.")
    context.blocks.set(context.blocks.again, 1)


def _decide(step: syntax.Decide, context: Context) -> None:
    if context.scope.subject is None:
        hint = f"It is nobody's turn here. Write 'first_player decides {step.decision.text}'."
        raise error(step.span, "who decides?", hint)
    actions.decide(step.decision, context, bool(step.secretly))


def _ask(step: syntax.Ask, context: Context) -> None:
    with context.blocks.temporary(PLAYER, context.scope.somebody(step.player)) as seat:
        asked = evolve(context, scope=context.scope.for_player(seat))
        actions.decide(step.decision, asked, bool(step.secretly))


_Lowering = Callable[[Any, Context], None]
_STEERING: dict[type, _Lowering] = {
    syntax.Steps: _steps,
    syntax.IfStep: _if,
    syntax.WhileStep: _while,
    syntax.ForStep: _for,
}
_EFFECTS: dict[type, _Lowering] = {
    syntax.Assign: effects.assign,
    syntax.Roll: effects.roll,
    syntax.Move: effects.move,
    syntax.Collect: effects.collect,
    syntax.Draw: drawing.draw,
    syntax.Put: drawing.put,
    syntax.Pay: effects.pay,
    syntax.Reset: effects.reset,
    syntax.Decide: _decide,
    syntax.Ask: _ask,
    syntax.AskAtOnce: secrecy.decide_at_once,
    syntax.Reveal: secrecy.reveal,
    syntax.End: _end,
    syntax.PlayAgain: _play_again,
}
