"""Lists made of two lists: `+`, `-`, and `a if condition else b`."""

from attrs import evolve

from piratedsl.ir.build import NO_DICE, ONE, ZERO, choose, op
from piratedsl.ir.code import DICE, NUMBER, TRUTH, Const, Expr, Let, Local, Type
from piratedsl.language.checker.values import Bind, Keep, Seq, Typed, named, staged


def joined(first: Seq, second: Seq) -> Seq:
    """The items of the first, then those of the second."""
    setup = [*first.setup, *second.setup]
    split = named(Typed(_span(first), NUMBER), setup).expr
    whole = Seq.counting(1, op("add", split, _span(second))).after(*setup)
    in_second = op("less", split, whole.cursor)

    def of_either(of_first: Expr, of_second: Expr) -> Expr:
        early = op("add", op("subtract", whole.cursor, 1), first.low)
        late = op("add", op("subtract", whole.cursor, op("add", split, 1)), second.low)
        return choose(
            in_second, Let(second.cursor, late, of_second), Let(first.cursor, early, of_first)
        )

    if first.filtered or second.filtered:
        whole = whole.then(Keep(of_either(staged(first.stages, ONE), staged(second.stages, ONE))))
    element = of_either(_element(first), _element(second))
    return evolve(whole, element=Typed(element, first.element.type))


def either(condition: Expr, first: Seq, second: Seq) -> Seq:
    """One of two lists. Nothing of the other is worked out."""
    holds = Local()
    both = joined(_only_if(holds, first), _only_if(op("not", holds), second))
    return both.after(Bind(holds, Typed(condition, TRUTH)))


def is_empty(seq: Seq) -> bool:
    """As `[]` is, which fits a list of any kind."""
    low, high = seq.low, seq.high
    return isinstance(low, Const) and isinstance(high, Const) and high.value < low.value


def _only_if(condition: Expr, seq: Seq) -> Seq:
    """The list, or an empty one. What it fixes gets new names, as other lists may share the old."""
    setup: list[Bind] = []
    renamed: list[Bind] = []

    def fixed(value: Typed, otherwise: Expr) -> Typed:
        guarded = choose(condition, staged(renamed, value.expr), otherwise)
        return named(Typed(guarded, value.type), setup)

    for bind in seq.setup:
        renamed.append(Bind(bind.local, fixed(bind.value, placeholder(bind.value.type))))
    low, high = fixed(Typed(seq.low, NUMBER), ONE), fixed(Typed(seq.high, NUMBER), ZERO)
    stages = (*renamed, *seq.stages)
    return evolve(seq, low=low.expr, high=high.expr, setup=tuple(setup), stages=stages)


def placeholder(type: Type) -> Expr:
    """A value of this type that is never looked at."""
    return NO_DICE if type == DICE else ZERO


def _span(seq: Seq) -> Expr:
    return op("max", op("add", op("subtract", seq.high, seq.low), 1), 0)


def _element(seq: Seq) -> Expr:
    return staged([stage for stage in seq.stages if isinstance(stage, Bind)], seq.element.expr)
