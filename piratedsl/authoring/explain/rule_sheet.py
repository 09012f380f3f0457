"""The rules in force as a page to print, in the order in which a table meets them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from textwrap import dedent

from attrs import evolve, frozen

from piratedsl.authoring.explain.pieces import PieceInForce
from piratedsl.authoring.explain.plain_words import Run, plain_words
from piratedsl.web.environment import standalone

_EVENT = re.compile(
    r"""(at\s+\w+\s+(?:start|end)|after\s+roll\s+of\s+\w+|after\s+\w+)"""
    r"""(?:\s+(?:before|after)\s+(?:"[^"]*"|'[^']*'))? *[,;]? *\n?"""
)
_SETTINGS = {
    "players": "Players",
    "table_size": "Most at one table",
    "teams": "Teams",
    "round_ends": "A round ends after a turn when",
    "history": "Most events remembered",
    "plays": "A player takes a turn if",
    "ends": "The game ends after a round when",
    "ranking": "The winner has the",
    "solo_ranking": "Alone, aim for the",
}
_LIFETIMES = {
    "game": "On the table",
    "player": "Each player has",
    "round": "Each round starts with",
    "turn": "Each turn starts with",
}
_PARTS = {"": "with", "when": "only if", "do": "", "decides": "when asked to decide"}
_MARKS = {"added": "new", "changed": "changed", "removed": "removed"}
_DEEPEST = 3  # of the indents in rule_sheet.css
_SHORT_VALUE = 16  # letters of a parameter that is repeated wherever it is used


@frozen
class Line:
    lead: str
    runs: tuple[Run, ...]
    depth: int = 0
    was: bool = False


@frozen
class Row:
    title: str
    lines: tuple[Line, ...]
    mark: str  # new, changed or removed


def rule_sheet(
    name: str,
    about: str,
    parents: Sequence[str],
    pieces: Sequence[PieceInForce],
    changes: Sequence[PieceInForce],
) -> str:
    sheet = _Sheet(pieces)
    changed = [piece for piece in changes if piece.section == "params"]
    return (
        standalone()
        .get_template("rule_sheet.html")
        .render(
            title=name,
            about=about,
            parents=parents,
            changes=sheet.rows(changes, in_changes=True),
            changed_names={piece.name.replace("_", " ") for piece in changed},
            sections=[(heading, rows) for heading, rows in sheet.sections() if rows],
        )
    )


class _Sheet:
    def __init__(self, pieces: Sequence[PieceInForce]) -> None:
        self._pieces = pieces
        self._names = {
            piece.name.partition("(")[0].strip(): piece.text
            * (piece.section == "params" and len(piece.text) <= _SHORT_VALUE)
            for piece in self._of("params", "state", "terms")
        }
        self._were = {
            piece.name: piece.was * (len(piece.was) <= _SHORT_VALUE)
            for piece in self._of("params")
            if piece.was
        }

    def sections(self) -> Iterator[tuple[str, list[Row]]]:
        settings = self._of("settings")
        seating = [piece for piece in settings if piece.name in ("players", "table_size", "teams")]
        yield "Setting up", self.rows([*seating, *self._of("params", "words")])
        yield "The sides of the dice", self.rows(self._of("dice"))
        for scope, heading in _LIFETIMES.items():
            yield heading, self.rows(p for p in self._of("state") if p.part == scope)
        events: dict[str, list[PieceInForce]] = {}
        for rule in self._of("rules"):
            events.setdefault(_split(rule.text)[0], []).append(rule)
        actions = self._of("actions")
        asked = {piece.name: piece.text for piece in actions if piece.part == "decides"}
        yield from ((e, self.rows(rules)) for e, rules in events.items() if "start of" in e)
        yield (
            "On your turn, choose until it ends",
            self.rows(p for p in actions if p.name not in asked),
        )
        yield from ((e, self.rows(rules)) for e, rules in events.items() if "start of" not in e)
        for decision in dict.fromkeys(asked.values()):
            own = (p for p in actions if asked.get(p.name) == decision and p.part != "decides")
            yield f"To decide {decision.replace('_', ' ')}, choose one", self.rows(own)
        of_play = (p for p in settings if p not in seating and p.name != "history")
        yield "Playing and winning", self.rows(of_play)
        yield "What the words mean", self.rows(self._of("terms"))

    def rows(self, pieces: Iterable[PieceInForce], in_changes: bool = False) -> list[Row]:
        """The parts of an action share a row."""
        grouped: dict[tuple[str, str], list[PieceInForce]] = {}
        for piece in pieces:
            grouped.setdefault((piece.section, piece.name), []).append(piece)
        return [self._row(parts, in_changes) for parts in grouped.values()]

    def _row(self, parts: list[PieceInForce], in_changes: bool) -> Row:
        first = parts[0]
        is_whole = first.section != "actions" or not first.part
        change = first.change if is_whole else None
        mark = _MARKS[change] if change else "changed" * any(part.change for part in parts)
        # An argument hides a parameter of the same name.
        own = (p for p in self._of("actions") if (p.name, p.part) == (first.name, ""))
        signature = "".join(p.text for p in own) if first.section == "actions" else first.name
        arguments = re.findall(r"[(,]\s*(\w+)", signature)
        names = {name: value for name, value in self._names.items() if name not in arguments}
        lines: list[Line] = []
        for part in parts:
            lines += _lines(part, names, in_changes)
            if part.was and in_changes and mark != "removed":
                before = names | {n: v for n, v in self._were.items() if n in names}
                old = _lines(evolve(part, text=part.was, comment=""), before, with_event=True)
                lines += (evolve(line, was=True) for line in old)
        title = _SETTINGS[first.name] if first.section == "settings" else first.name
        return Row(title.replace("_", " ").replace("(", " ("), tuple(lines), mark)

    def _of(self, *sections: str) -> list[PieceInForce]:
        return [piece for piece in self._pieces if piece.section in sections]


def _lines(piece: PieceInForce, names: Mapping[str, str], with_event: bool) -> Iterator[Line]:
    lead, text = _PARTS[piece.part] if piece.section == "actions" else "", piece.text
    if piece.section == "rules":
        event, text = _split(text)
        lead = f"{event}," if with_event else ""
    elif piece.section == "actions" and not piece.part:
        text = text[1:-1]
    elif piece.section in ("dice", "words"):
        text = text.removeprefix("[").removesuffix("]") if text.startswith("[") else text
        text = re.sub(r"\s*=\s*([^,]+)", r" (worth \1)", text)
    elif piece.name.endswith("ranking") and piece.section == "settings":
        text = re.sub(r",\s*(?=(?:highest|lowest|fewest)\s)", "; if tied, the ", text.strip("[]"))
    if text and piece.comment:
        text += f" # {piece.comment}"
    for number, line in enumerate(filter(str.strip, text.splitlines())):
        depth = min((len(line) - len(line.lstrip()) + 1) // 2, _DEEPEST)
        yield Line("" if number else lead, tuple(plain_words(line.strip(), names)), depth)


def _split(rule: str) -> tuple[str, str]:
    """When a rule runs, as a heading, and its steps."""
    found = _EVENT.match(rule)
    if not found:
        return "", rule
    match found[1].split():
        case ["at", span, end]:
            heading = f"At the {end} of {'the' if span == 'game' else 'each'} {span}"
        case ["after", "roll", *dice]:
            heading = " ".join(["After each roll", *dice])
        case words:
            heading = f"After you {words[-1]}"
    return heading.replace("_", " "), dedent(rule[found.end() :])
