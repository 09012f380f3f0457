"""Checks a variable's starting value, which may also be unrolled dice (`2 d 6`) or a table."""

from piratedsl.diagnostics import Span, Where, error
from piratedsl.ir import limits
from piratedsl.ir.build import op
from piratedsl.ir.code import DICE, Const, Keys
from piratedsl.language.checker.scope import Scope
from piratedsl.language.checker.values import Seq, Typed, Value
from piratedsl.language.parsing import syntax


def initial_value(node: syntax.Expression, scope: Scope) -> tuple[Value, int]:
    """The value, a list only if it is a table, and the sides of dice that can be rolled."""
    if isinstance(node, syntax.Unrolled):
        return unrolled_dice(node, scope)
    value = scope.value(node)
    if isinstance(value, Seq) and value.is_table:
        return value, 0
    return scope.as_single(value, node.span), 0


def unrolled_dice(node: syntax.Unrolled, scope: Scope) -> tuple[Typed, int]:
    if isinstance(node.sides, Span):
        where, sides = node.sides, int(node.sides.text[1:12])
    else:
        where = node.sides.span
        sides = scope.constant(scope.number(node.sides), where)
    if not 1 <= sides <= limits.SIDES:
        hint = f"A die has 1 to {limits.SIDES} sides."
        raise error(where, f"a die cannot have {sides} sides", hint)
    scope.unit.top_face = max(scope.unit.top_face, sides)
    count = scope.number(node.count)
    hint = f"Use 0 to {limits.DICE} dice."
    if isinstance(count, Const) and not 0 <= count.value <= limits.DICE:
        raise error(node.count.span, f"there cannot be {count.value} dice", hint)
    site = scope.site(node.count.span, "there cannot be this many dice", hint)
    ones = op("ones", scope.within(count, 0, limits.DICE, site))
    return Typed(scope.unit.folded(ones, is_dice=True), DICE), sides


def table_keys(table: Seq, where: Where, scope: Scope) -> Keys:
    assert table.key
    low, high = (scope.constant(end, where) for end in table.ends())
    if high < low:
        raise error(where, "this table has no entries", "Give it a range that is not empty.")
    return Keys(table.key, low, high - low + 1)
