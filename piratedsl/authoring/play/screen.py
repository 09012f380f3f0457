"""A position, drawn for the person who is to choose."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from random import Random

from attrs import frozen
from rich.cells import cell_len
from rich.columns import Columns
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from piratedsl.authoring.play.menu import Menu
from piratedsl.diagnostics import GameError
from piratedsl.ir.code import DICE, PLAYER, TRUTH, Read, Type
from piratedsl.ir.game import Probe
from piratedsl.ir.walk import descendants
from piratedsl.language.rules import Rules
from piratedsl.output.terminal import Column, TextTable, text
from piratedsl.records.narrator import Narrator
from piratedsl.records.steps import Dice, shown

Values = dict[str, object]
_PIPS = {  # of each face, row by row
    1: ("     ", "  o  ", "     "),
    2: ("o    ", "     ", "    o"),
    3: ("o    ", "  o  ", "    o"),
    4: ("o   o", "     ", "o   o"),
    5: ("o   o", "  o  ", "o   o"),
    6: ("o   o", "o   o", "o   o"),
}
_DRAWN, _PLAIN = "╭─╮│╰╯●", "+-+|++o"
_DIE_WIDTH = 10
_MOST_ACROSS = 70  # a table with wider keys runs down the page


@frozen
class _DrawnDice:
    """As pictures, or as numbers where those do not fit."""

    name: str
    dice: Dice
    pips: bool

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield text(f"{self.name} {self.dice}", "bold")
        if 0 < len(self.dice.faces) * _DIE_WIDTH <= options.max_width:
            look = _PLAIN if options.ascii_only else _DRAWN
            for row in zip(*(self._die(face, look) for face in self.dice.faces), strict=True):
                yield Text(" ".join(row))

    def _die(self, face: int, look: str) -> list[str]:
        top_left, edge, top_right, side, low_left, low_right, pip = tuple(look)
        rows = _PIPS[face] if self.pips else (f"{face:^5}",)
        middle = [f"{side} {row.replace('o', pip)} {side}" for row in rows]
        return [top_left + edge * 7 + top_right, *middle, low_left + edge * 7 + low_right]


def position(rules: Rules, narrator: Narrator, seat: int, whole: bool = False) -> RenderableType:
    """The other players' long tables are shown only in the `whole` position."""
    state, names = narrator.snapshot(), narrator.names
    personal, other = _terms(rules, narrator)
    players = [
        {**values, **dict(_values(personal, narrator, at))}
        for at, values in enumerate(state.players)
    ]
    facts = {**state.table, **state.turn, **dict(_values(other, narrator, seat))}
    sides = {variable.name: variable.sides for variable in narrator.game.slots if variable.sides}
    drawn = {
        name: _DrawnDice(name, dice, max(sides[name], 0, *dice.faces) <= len(_PIPS))
        for name, dice in {**players[seat], **facts}.items()
        if name in sides and isinstance(dice, Dice)
    }
    facts = {name: value for name, value in facts.items() if name not in drawn}
    tables = [*_players(players, names, seat), *_tables(players, names, seat, facts, whole)]
    body = Group(*tables, *drawn.values(), _facts(facts))
    heading = text(f"Round {narrator.round}: {names[seat]} to choose", "bold reverse")
    return Group("", heading, Padding(body, (0, 0, 0, 2)))


def choices(menu: Menu) -> RenderableType:
    grid = Grid.grid(padding=(0, 3))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for form, detail in menu.lines():
        grid.add_row(text(form, "bold green"), text(detail))
    return Group(text("Moves:"), Padding(grid, (0, 0, 0, 2)))


def _terms(rules: Rules, narrator: Narrator) -> tuple[list[Probe], list[Probe]]:
    """Of the terms that change in play: those that each player has, such as a total; the rest."""
    personal, other = list[Probe](), list[Probe]()
    for probe in filter(None, map(narrator.game.probes.get, rules.merged.section("terms"))):
        parts = [part for part, _ in descendants(probe.expr)]
        if not any(isinstance(part, Read) and part.variable.scope == "turn" for part in parts):
            (personal if probe.has_subject else other).append(probe)
        elif narrator.turn is not None:
            other.append(probe)
    return personal, other


def _values(terms: list[Probe], narrator: Narrator, seat: int) -> Iterator[tuple[str, object]]:
    """A term that takes a word is shown as a table, unless it is a mere condition."""
    view = narrator.engine.view(narrator.state, Random(0), seat)

    def said(type: Type, value: object) -> object:
        if isinstance(value, Mapping):
            return {shown(key): said(type, item) for key, item in value.items()}
        if type == PLAYER and isinstance(value, int):
            return narrator.names[value]
        if isinstance(value, tuple):
            is_dice = type == DICE and all(isinstance(item, int) for item in value)
            return Dice(value) if is_dice else ", ".join(shown(said(type, v)) for v in value)
        return value

    for probe in terms:
        name, arguments = probe.name, probe.arguments
        with suppress(GameError):  # a term need not make sense in every position
            if not arguments:
                yield name, said(probe.type, getattr(view, name))
            elif len(arguments) == 1 and probe.type != TRUTH and (words := arguments[0][1].words):
                yield name, said(probe.type, {word: getattr(view, name)(word) for word in words})


def _players(players: list[Values], names: Sequence[str], seat: int) -> Iterator[RenderableType]:
    if plain := [name for name, value in players[seat].items() if not isinstance(value, Mapping)]:
        rows = [
            [text(names[at], "bold" * (at == seat)), *(text(shown(own.get(n, "-"))) for n in plain)]
            for at, own in enumerate(players)
        ]
        yield TextTable([Column("", "left"), *map(Column, plain)], rows)
        yield ""


@frozen
class _KeyedValues:
    """A table of the game's state."""

    name: str
    seat: int | None  # whose it is
    cells: list[str]


def _tables(
    players: list[Values], names: Sequence[str], seat: int, facts: Values, whole: bool
) -> Iterator[RenderableType]:
    """Tables with the same keys are shown as one."""
    owned = [(n, at, own.get(n)) for n in players[0] for at, own in enumerate(players)]
    groups: dict[tuple[str, ...], list[_KeyedValues]] = {}
    for name, at, table in (*owned, *((name, None, value) for name, value in facts.items())):
        if isinstance(table, Mapping):
            entries = _KeyedValues(name, at, [_cell(value) for value in table.values()])
            groups.setdefault(tuple(table), []).append(entries)
    for keys, group in groups.items():
        if sum(cell_len(key) + 2 for key in keys) <= _MOST_ACROSS:
            rows = [[_title(each, names, " "), *each.cells] for each in group]
            yield from (TextTable([Column("", "left"), *map(Column, keys)], rows), "")
            continue
        own = [each for each in group if each.seat in (seat, None)]
        rivals = [[e for e in group if e.seat == at] for at in range(len(names)) if at != seat]
        for part in filter(None, [own, *rivals] if whole else [own]):
            columns = [Column(_title(each, names, "\n")) for each in part]
            cells = list(zip(keys, *(each.cells for each in part), strict=True))
            yield from (TextTable([Column("", "left"), *columns], cells), "")


def _title(entries: _KeyedValues, names: Sequence[str], gap: str) -> str:
    if entries.seat is None or len(names) == 1:
        return entries.name
    return f"{entries.name} of{gap}{names[entries.seat]}"


def _cell(value: object) -> str:
    return ("yes" if value else "-") if isinstance(value, bool) else shown(value)


def _facts(facts: Values) -> RenderableType:
    pairs = (
        Text.assemble((f"{name} ", "dim"), text(shown(value), "bold"))
        for name, value in facts.items()
        if not isinstance(value, Mapping)
    )
    return Columns(pairs, padding=(0, 3))
