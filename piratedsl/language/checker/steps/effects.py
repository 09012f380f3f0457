"""The steps that change the state."""

from attrs import evolve

from piratedsl.diagnostics import Where, error
from piratedsl.ir.build import NO_DICE, ZERO, choose, op
from piratedsl.ir.code import DICE, NUMBER, PLAYER, Expr, Read, Roll
from piratedsl.language.checker.expressions import names
from piratedsl.language.checker.expressions.initial_values import unrolled_dice
from piratedsl.language.checker.expressions.operators import arithmetic
from piratedsl.language.checker.scope import Scope
from piratedsl.language.checker.steps.assignment_targets import place, restart, variable_of
from piratedsl.language.checker.steps.context import Context
from piratedsl.language.checker.values import Seq, Typed, Value
from piratedsl.language.parsing import syntax


def assign(step: syntax.Assign, context: Context) -> None:
    scope = context.scope
    with place(step.target, context) as target:
        variable = target.variable
        scope.unit.note_size(variable)
        if variable is scope.unit.first_player and step.operator.text == "=":
            context.blocks.set(target, scope.somebody(step.value))
            return
        value = _assigned_value(step, target, scope)
        if operator := step.operator.text[:-1]:
            old = Typed(target, variable.type), step.target.span
            value = arithmetic(operator, old, (value, step.value.span), step.span, scope)
        context.blocks.set(target, scope.as_type(value, variable.type, step.value.span))


def _assigned_value(step: syntax.Assign, target: Read, scope: Scope) -> Value:
    if not isinstance(step.value, syntax.Unrolled) or target.variable.type != DICE:
        return scope.value(step.value)
    dice, sides = unrolled_dice(step.value, scope)
    if sides != target.variable.sides or step.operator.text == "-=":
        hint = f"Define it under 'state' as '0 d {sides}', and set it with = or +=."
        raise error(step.span, f"'{target.variable.name}' cannot take these dice", hint)
    return dice


def roll(step: syntax.Roll, context: Context) -> None:
    scope, blocks = context.scope, context.blocks
    holder = step.within or step.dice
    if isinstance(holder, syntax.Number | syntax.Name) and step.within is None:
        value = scope.value(holder)
        if isinstance(value, Typed) and value.type == NUMBER:
            hint = "Roll state that starts as dice, as in 'cup: 2 d 6' and then 'roll cup'."
            raise error(holder.span, "this is a number, but dice are needed", hint)
    with place(holder, context, DICE) as bag:
        name, sides = bag.variable.name, bag.variable.sides
        if not sides:
            hint = f"Define it under 'state' with its sides, as in '{name}: 0 d 6'."
            raise error(holder.span, f"the dice in '{name}' have no number of sides", hint)
        picked: Expr = bag
        if step.within:
            scope.unit.note_size(bag.variable)
            picked = op("common", bag, scope.dice_to_take(scope.value(step.dice), step.dice.span))
        with blocks.temporary(NUMBER, op("size", picked)) as count:
            blocks.set(bag, op("split", bag, picked) if step.within else NO_DICE)
            blocks.pause(Roll(count, sides, blocks.outcome, rolled := blocks.label(), name))
        blocks.start(rolled)
        blocks.set(
            bag, op("merge", bag, Read(blocks.outcome)) if step.within else Read(blocks.outcome)
        )
    # A roll that an "after roll" rule makes does not set those rules off again.
    if "turn" in scope.visible and "after roll" not in context.within:
        roller = evolve(context, scope=scope.for_player(Read(blocks.turn_seat)))
        roller.fire("after roll", f"after roll of {name}")


def move(step: syntax.Move, context: Context) -> None:
    wanted = context.scope.dice_to_take(context.scope.value(step.dice), step.dice.span)
    with place(step.source, context, DICE) as source, place(step.target, context, DICE) as target:
        _move_dice(op("common", source, wanted), source, target, step.span, context)


def collect(step: syntax.Collect, context: Context) -> None:
    scope = context.scope
    listed = scope.value(step.wanted)
    wanted = scope.dice_to_take(listed, step.wanted.span)
    with place(step.source, context, DICE) as source, place(step.target, context, DICE) as target:
        if step.in_order:
            wanted = _leading_run(listed, op("merge", source, target), step.wanted.span, scope)
        missing = op("without", wanted, target)
        _move_dice(op("common", source, missing), source, target, step.span, context)


def _leading_run(listed: Value, pool: Expr, where: Where, scope: Scope) -> Expr:
    """The longest start of the list that the pool can supply."""
    if not isinstance(listed, Seq) or listed.filtered:
        raise error(where, "'in order' needs a plain list", "Write one, such as [6, 5, 4].")

    def extend(run: Expr, face: Expr) -> Expr:
        unbroken = op("equal", op("size", run), op("subtract", listed.cursor, listed.low))
        there = op("less", op("count", run, face), op("count", pool, face))
        return choose(op("min", unbroken, there), op("merge", run, op("die", face)), run)

    return scope.fold(listed, NO_DICE, extend, where)


def _move_dice(moved: Expr, source: Read, target: Read, where: Where, context: Context) -> None:
    for changed in (source, target):
        context.scope.unit.note_size(changed.variable)
    with context.blocks.temporary(DICE, moved) as dice:
        context.blocks.set(source, op("split", source, dice))
        context.blocks.set(target, context.scope.merged_dice(target, dice, where))


def pay(step: syntax.Pay, context: Context) -> None:
    scope, blocks = context.scope, context.blocks
    asked = scope.number(step.amount)
    with (
        place(step.source, context, NUMBER) as source,
        place(step.target, context, NUMBER) as target,
        blocks.temporary(NUMBER, op("max", op("min", asked, source), 0)) as paid,
    ):
        blocks.set(source, op("subtract", source, paid))
        blocks.set(target, scope.not_too_big(op("add", target, paid), step.span))


def reset(step: syntax.Reset, context: Context) -> None:
    variable, owner = variable_of(step.target, context.scope)
    if variable is owner.unit.first_player:
        context.blocks.set(variable, ZERO)
        return
    names.cell(variable, ZERO, step.target.span, owner)
    seat = Read(context.blocks.turn_seat) if variable.scope == "turn" else owner.subject
    with context.blocks.temporary(PLAYER, seat or ZERO) as settled:
        restart(variable, settled, context)
