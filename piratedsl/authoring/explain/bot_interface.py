"""What a game shows a bot, and what it lets a bot do, in Python's terms."""

from collections.abc import Mapping

from attrs import frozen

from piratedsl.ir.code import Type
from piratedsl.ir.game import Game, Probe
from piratedsl.language.document import Piece
from piratedsl.language.parsing.parser import parse_arguments
from piratedsl.language.rules import Rules

_TYPES = {"number": "int", "truth": "bool", "player": "seat or None", "dice": "tuple of faces"}
_TYPES |= {"die": "face with a kind", "face": "int or str"}
_KINDS = {"params": "parameter", "terms": "term", "words": "words", "dice": "sides of a die"}
_ALWAYS = {"others": "tuple of views", "rng": "random.Random", "fork()": "Position"}
_ALWAYS["plan(worth)"] = "Plan"
_OF_TEAMS = dict.fromkeys(("team", "partners", "opponents"), "tuple of views")


@frozen
class ViewName:
    name: str  # with its arguments, if it takes any
    kind: str  # parameter, words, term, built-in, or state with its scope
    type: str
    value: str | None = None  # of a constant


@frozen
class ActionName:
    name: str
    args: tuple[str, ...]  # each as "name: type"

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.args)})" if self.args else self.name


def view_names(rules: Rules, game: Game) -> list[ViewName]:
    pieces = rules.merged.values()
    piles = {probe.entry_of[0]: probe for probe in game.probes.values() if probe.entry_of}
    found = []
    for name in {**pieces, **game.probes, **game.constants}:
        piece = pieces.get(name)
        kind = _KINDS.get(piece.section, f"{piece.part} state") if piece else "built-in"
        if name in game.constants:
            value = game.constants[name]
            value = dict(value) if isinstance(value, Mapping) else value
            found.append(ViewName(name, kind, type(value).__name__, repr(value)))
        elif name in piles:
            found.append(ViewName(name, kind, f"mapping to {_result(piles[name])}"))
        elif (probe := game.probes.get(name)) and not probe.entry_of:
            found.append(ViewName(_signature(probe, piece), kind, _result(probe)))
    if game.secrets and "history" not in pieces:
        found.append(ViewName("history", "built-in", "tuple of Event"))
    if game.teams.have_partners:
        known = {each.name.partition("(")[0] for each in found}
        in_pairs = {"partner": "view"} if {*map(len, game.teams)} == {2} else {}
        members = _OF_TEAMS | in_pairs
        found += [
            ViewName(name, "built-in", members[name]) for name in members if name not in known
        ]
    return found + [ViewName(name, "built-in", type) for name, type in _ALWAYS.items()]


def action_names(game: Game) -> list[ActionName]:
    kinds = sorted(game.actions.values(), key=lambda kind: bool(kind.arguments))
    found = (
        ActionName(kind.name, tuple(f"{v.name}: {_type(v.type)}" for v in kind.arguments))
        for kind in kinds
    )
    return list(dict.fromkeys(found))


def _signature(probe: Probe, piece: Piece | None) -> str:
    if not (piece and probe.arguments):
        return probe.name
    return f"{probe.name}({', '.join(binder.name.text for binder in parse_arguments(piece.key))})"


def _type(type: Type) -> str:
    return f"str in {type.kind}" if type.words else _TYPES[type.kind]


def _result(probe: Probe) -> str:
    if keys := probe.keys:
        numbers = f"{keys.low}..{keys.low + keys.count - 1}"
        by = {"number": numbers, "player": "seats"}.get(keys.type.kind, keys.type.kind)
        return f"mapping from {by} to {_type(probe.type)}"
    return f"tuple of {_type(probe.type)}" if probe.is_list else _type(probe.type)
