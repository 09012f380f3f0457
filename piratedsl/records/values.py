"""Values as people are shown them. Every value on a board or in a sentence comes from `single`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from attrs import field, frozen

from piratedsl.ir import dice
from piratedsl.ir.code import DICE, NOBODY, PLAYER, Type
from piratedsl.ir.game import to_python
from piratedsl.records.action_text import word

_COUNTS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


@frozen
class Dice:
    """Dice on the table. Those not yet rolled show no face."""

    faces: tuple[int, ...]
    unrolled: int = 0
    kept: tuple[int, ...] = field(default=(), eq=False)  # the faces left out of the last roll

    def __str__(self) -> str:
        return f"[{' '.join([*map(face_text, self.faces), *'?' * self.unrolled])}]"


@frozen
class Player:
    seat: int | None
    name: str

    def __str__(self) -> str:
        return self.name


Single: TypeAlias = int | bool | str | Dice | Player
Value: TypeAlias = Single | Mapping[str, Single]  # a table, by its keys as they are shown


@frozen
class Change:
    name: str  # with its key if it is part of a table, as in ships[3]
    seat: int | None  # whose it is, if each player has one
    old: Single
    new: Single


def single(type: Type, value: int, names: Sequence[str]) -> Single:
    if type == DICE:
        return Dice(type.dice_set.unpacked(value) if type.dice_set else dice.faces(value))
    if type == PLAYER:
        return Player(None, "nobody") if value == NOBODY else Player(value, names[value])
    plain = to_python(type, value)
    assert isinstance(plain, int | str | None)
    return "none" if plain is None else plain


def face_text(face: int) -> str:
    return str(face)


def shown(value: object) -> str:
    """As it would be typed."""
    if isinstance(value, Mapping):
        return " ".join(f"{key}:{shown(item)}" for key, item in value.items())
    return word(value)


def in_words(value: Single, spaces: Sequence[str] = ()) -> str:
    """As it would be said. A place on a track goes by the name of its space."""
    if isinstance(value, Dice):
        return _dice_in_words(value.faces) if not value.unrolled else str(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return spaces[value] if 0 <= value < len(spaces) else str(value)
    return value.replace("_", " ") if isinstance(value, str) else str(value)


def joined(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def _dice_in_words(faces: Sequence[int]) -> str:
    """Such as "three 2s and a 5", or "1, 4 and 6"."""
    counts = Counter(map(face_text, faces))
    if len(counts) == len(faces) > 2:
        return joined(list(counts))

    def alike(face: str, count: int) -> str:
        if count > 1:
            return f"{_COUNTS[count - 2] if count - 2 < len(_COUNTS) else count} {face}s"
        return f"an {face}" if face[0] in "8aeiou" or face in ("11", "18") else f"a {face}"

    return joined([alike(*each) for each in counts.items()]) or "no dice"
