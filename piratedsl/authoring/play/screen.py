"""A position, drawn for the person who is to choose."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from random import Random

from attrs import frozen
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from piratedsl.authoring.play.menu import Menu
from piratedsl.language.code import DICE, PLAYER, Type
from piratedsl.language.diagnostics import GameError
from piratedsl.language.rules import Rules
from piratedsl.output.terminal import Column, Table, text
from piratedsl.records.narrator import Narrator
from piratedsl.records.steps import Dice, Snapshot, shown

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
        top_left, edge, top_right, side, low_left, low_right, pip = look
        rows = _PIPS[face] if self.pips else (f"{face:^5}",)
        middle = [f"{side} {row.replace('o', pip)} {side}" for row in rows]
        return [top_left + edge * 7 + top_right, *middle, low_left + edge * 7 + low_right]


def position(rules: Rules, narrator: Narrator, seat: int) -> RenderableType:
    state, names = narrator.snapshot(), narrator.names
    terms = dict(_terms(rules, narrator, seat))
    shared = {**state.table, **state.turn}
    mine = {**state.players[seat], **shared}
    rollable = [
        v.name for v in narrator.game.slots if v.sides and isinstance(mine.get(v.name), Dice)
    ]
    drawn = [
        _DrawnDice(name, dice, narrator.game.top_face <= len(_PIPS))
        for name, dice in mine.items()
        if name in rollable and isinstance(dice, Dice)
    ]
    facts = {name: value for name, value in {**shared, **terms}.items() if name not in rollable}
    parts = [*_players(state, names, seat), *_tables(state, names, facts), *drawn, _facts(facts)]
    heading = text(f"Round {narrator.round}: {names[seat]} to choose", "bold reverse")
    return Group("", heading, Padding(Group(*parts), (0, 0, 0, 2), expand=False))


def choices(menu: Menu) -> RenderableType:
    grid = Grid.grid(padding=(0, 3))
    for form, detail in menu.lines():
        grid.add_row(text(form, "bold green"), text(detail))
    return Group(text("Moves:"), Padding(grid, (0, 0, 0, 2), expand=False))


def _terms(rules: Rules, narrator: Narrator, seat: int) -> Iterator[tuple[str, object]]:
    """Those that change in play. One that takes a word, such as a box to fill, is a table."""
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

    for name in rules.merged.section("terms") if narrator.turn is not None else ():
        probe = narrator.game.probes.get(name)
        with suppress(GameError):  # a term need not make sense in every position
            if probe and not probe.arguments:
                yield name, said(probe.type, getattr(view, name))
            elif probe and len(probe.arguments) == 1 and (words := probe.arguments[0][1].words):
                yield name, said(probe.type, {word: getattr(view, name)(word) for word in words})


def _players(state: Snapshot, names: Sequence[str], seat: int) -> Iterator[RenderableType]:
    if plain := [name for name, v in state.players[0].items() if not isinstance(v, Mapping)]:
        rows = [
            [text(names[at], "bold" * (at == seat)), *(shown(values[name]) for name in plain)]
            for at, values in enumerate(state.players)
        ]
        yield Table([Column("", "left"), *map(Column, plain)], rows)
        yield ""


def _tables(
    state: Snapshot, names: Sequence[str], facts: Mapping[str, object]
) -> Iterator[RenderableType]:
    """Tables with the same keys are shown as one."""
    owned: list[tuple[str, object]] = [
        (f"{name} of {names[seat]}" if len(names) > 1 else name, values[name])
        for name in state.players[0]
        for seat, values in enumerate(state.players)
    ]
    groups: dict[tuple[str, ...], list[list[str]]] = {}
    for title, table in (*owned, *facts.items()):
        if isinstance(table, Mapping):
            groups.setdefault(tuple(table), []).append([title, *map(_cell, table.values())])
    for keys, lines in groups.items():
        grid = [["", *keys], *lines]
        if sum(cell_len(key) + 2 for key in keys) > _MOST_ACROSS:
            grid = [list(column) for column in zip(*grid, strict=True)]
        titles = [title.replace(" of ", " of\n", 1) for title in grid[0][1:]]
        yield Table([Column("", "left"), *map(Column, titles)], grid[1:])
        yield ""


def _cell(value: object) -> str:
    return ("yes" if value else "-") if isinstance(value, bool) else shown(value)


def _facts(facts: Mapping[str, object]) -> Text:
    pairs = (
        Text.assemble((f"{name}=", "dim"), text(shown(value)))
        for name, value in facts.items()
        if not isinstance(value, Mapping)
    )
    return Text("  ").join(pairs)
