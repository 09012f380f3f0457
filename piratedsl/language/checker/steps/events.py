"""The rules in the order in which they run, each with its event."""

from piratedsl.diagnostics import error
from piratedsl.ir.code import DICE
from piratedsl.language.checker.steps.context import EventRule
from piratedsl.language.checker.unit import Unit
from piratedsl.language.document import rule_name
from piratedsl.language.parsing import syntax
from piratedsl.language.parsing.parser import parse_rule
from piratedsl.text import suggestion

MOMENTS = tuple(f"{what} {end}" for what in ("game", "round", "turn") for end in ("start", "end"))


def ordered_rules(unit: Unit) -> tuple[EventRule, ...]:
    rules: list[EventRule] = []
    placed: list[tuple[EventRule, syntax.Rule]] = []
    for piece in unit.merged.section("rules").values():
        with unit.problems.gathered():
            written = parse_rule(piece.value)
            rules.append(EventRule(piece, _event(written, unit), written.body))
            if written.placement:
                placed.append((rules[-1], written))
    for rule, written in placed:
        with unit.problems.gathered():
            _place(rule, written, rules, unit)
    return tuple(rules)


def _event(rule: syntax.Rule, unit: Unit) -> str:
    event = " ".join(rule.event.text.split()).removeprefix("at ")
    rollable = (n for n, v in unit.state.items() if v.sides or (unit.faces and v.type == DICE))
    known = (
        *(*MOMENTS, "after roll"),
        *(f"after roll of {name}" for name in rollable),
        *(f"after {name}" for name in unit.merged.section("actions")),
    )
    name = event.rpartition(" ")[2]
    is_broken_state = name in unit.merged.section("state") and name not in unit.state
    if event not in known and not is_broken_state:
        spelt = (f"at {moment}" if moment in MOMENTS else moment for moment in known)
        hint = suggestion(rule.event.text, spelt)
        raise error(rule.event, f"there is no moment '{rule.event.text}'", hint)
    return event


def _place(rule: EventRule, written: syntax.Rule, rules: list[EventRule], unit: Unit) -> None:
    assert written.placement
    side, quoted = written.placement.text.split(maxsplit=1)
    name = rule_name(quoted[1:-1])
    peers = {r.piece.name: r for r in rules if r is not rule and r.moment == rule.moment}
    if name in peers:
        rules.remove(rule)
        rules.insert(rules.index(peers[name]) + (side == "after"), rule)
    elif ("rules", name, "") not in unit.merged.originals or name in (r.piece.name for r in rules):
        message = f"no other rule named '{name}' runs {written.event.text}"
        raise error(written.placement, message, suggestion(name, peers))
