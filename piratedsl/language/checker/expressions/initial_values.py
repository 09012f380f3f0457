"""Checks a variable's starting value, which may also be unrolled dice (`2 d 6`) or a table."""

from attrs import evolve

from piratedsl.diagnostics import Span, Where, error
from piratedsl.ir import limits
from piratedsl.ir.build import op
from piratedsl.ir.code import DICE, Const, Keys
from piratedsl.ir.dice_set import plain_kind
from piratedsl.language.checker.expressions.dice_kinds import alike, dice_count
from piratedsl.language.checker.scope import Scope
from piratedsl.language.checker.unit import MoreDice
from piratedsl.language.checker.values import Seq, Typed, Value
from piratedsl.language.parsing import syntax


def initial_value(node: syntax.Expression, scope: Scope) -> tuple[Value, int]:
    """The value, a list only if it is a table, and the sides of dice that can be rolled."""
    if isinstance(node, syntax.Unrolled):
        return unrolled_dice(node, scope)
    value = scope.value(node)
    if isinstance(value, Seq) and value.is_table:
        return value, 0
    if isinstance(node, syntax.Comprehension) and (source := node.binder.source):
        keys, faces = scope.list(source), scope.unit.faces
        if faces and keys.element.type == faces.kind and not keys.is_range:
            first, last = faces.kind.words[0], [*faces.dice_set.sides][-1]
            hint = f"Write the kinds as a range, as in '{first}..{last}'."
            raise error(source.span, "a written list cannot be the keys of a table", hint)
    return scope.as_single(value, node.span), 0


def unrolled_dice(node: syntax.Unrolled, scope: Scope) -> tuple[Typed, int]:
    sides, unit = plain_sides(node, scope), scope.unit
    if unit.faces:
        place = unit.faces.dice_set.place(plain_kind(sides))
        return alike(Const(place or 0), node.count, scope), 0
    ones = op("ones", dice_count(node.count, scope))
    return Typed(unit.folded(ones, is_dice=True), DICE), sides


def plain_sides(node: syntax.Unrolled | syntax.LoneDie, scope: Scope) -> int:
    """Bags are given room for such dice."""
    if isinstance(node.sides, Span):
        where, sides = node.sides, int(node.sides.text[1:12])
    else:
        where = node.sides.span
        sides = scope.constant(scope.number(node.sides), where)
    if not 1 <= sides <= limits.SIDES:
        hint = f"A die has 1 to {limits.SIDES} sides."
        raise error(where, f"a die cannot have {sides} sides", hint)
    unit = scope.unit
    if not unit.faces:
        unit.top_face = max(unit.top_face, sides)
    elif plain_kind(sides) not in unit.faces.dice_set.sides:
        more = unit.more_dice
        raise MoreDice(evolve(more, sides=(*more.sides, sides), where=node.span))
    return sides


def table_keys(table: Seq, where: Where, scope: Scope) -> Keys:
    assert table.key
    low, high = (scope.constant(end, where) for end in table.ends())
    if high < low:
        raise error(where, "this table has no entries", "Give it a range that is not empty.")
    return Keys(table.key, low, high - low + 1)
