"""The steps of a retold game, each with the state that it left."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from attrs import frozen

from piratedsl.records.action_text import word


@frozen
class Dice:
    """Dice on the table. Those not yet rolled show no face."""

    faces: tuple[int, ...]
    unrolled: int = 0

    def __str__(self) -> str:
        return f"[{' '.join([*map(str, self.faces), *'?' * self.unrolled])}]"


@frozen
class Player:
    seat: int | None
    name: str

    def __str__(self) -> str:
        return self.name


Single: TypeAlias = int | bool | str | Dice | Player
Value: TypeAlias = Single | Mapping[str, Single]  # a table, by its keys as they are shown


def shown(value: object) -> str:
    if isinstance(value, Mapping):
        return " ".join(f"{key}:{shown(item)}" for key, item in value.items())
    return word(value)


def _plain(value: Value | Mapping[str, Value]) -> Any:
    if isinstance(value, Dice):
        return [*value.faces, *[None] * value.unrolled]
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return value.seat if isinstance(value, Player) else value


@frozen
class Snapshot:
    """All the state that the rule file declares. `turn` is empty between turns."""

    table: Mapping[str, Value]
    players: Sequence[Mapping[str, Value]]
    turn: Mapping[str, Value]

    def to_json(self) -> dict[str, Any]:
        players = [_plain(values) for values in self.players]
        return {"table": _plain(self.table), "players": players, "turn": _plain(self.turn)}


@frozen
class Change:
    name: str  # with its key if it is part of a table, as in ships[3]
    seat: int | None  # whose it is, if each player has one
    old: Single
    new: Single


@frozen
class Step:
    """`kind` is start, round, turn, roll, choice, rule, fault, error, end or unfinished."""

    kind: str
    text: str  # one sentence, with the changes; a fault or an error goes on over more lines
    round: int
    seat: int | None  # who rolls, chooses or faults, or else whose turn it is
    rule: str  # the rule or action that is running
    dice: tuple[int, ...]  # the faces of a roll
    changes: tuple[Change, ...]
    state: Snapshot
    forced: bool = False  # a choice that was the only legal one

    def to_json(self) -> dict[str, Any]:
        changes = [
            {"name": c.name, "seat": c.seat, "old": _plain(c.old), "new": _plain(c.new)}
            for c in self.changes
        ]
        return {
            **self.row(),
            "dice": list(self.dice),
            "changes": changes,
            "state": self.state.to_json(),
        }

    def row(self) -> dict[str, Any]:
        about = {"kind": self.kind, "round": self.round, "seat": self.seat}
        return {**about, "rule": self.rule or None, "text": self.text}
