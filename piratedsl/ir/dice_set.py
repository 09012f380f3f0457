"""The kinds of dice in a game that has more than plain ones, and where a bag counts each.

In such a game the "faces" of dice.py are places: one for each kind and face, and one for each
kind's unrolled dice. A die is the number of its place, and a face is the first place that shows it.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, NoReturn, TypeAlias

from attrs import field, frozen

from piratedsl.ir import dice, limits

Face: TypeAlias = int | str
TOKEN = "token"  # the kind of a number that serves as a die, but is on none


class Die:
    """A die as Python sees it: equal to its face, an `int` or a `str`, and with a `kind`.

    An unrolled die shows the name of its kind. `str` gives the spelling that people read and
    type, which is `kind:face` where the face alone would not tell the kind.
    """

    kind: str
    face: Face
    _spelling: str

    @property
    def spelt(self) -> Face:
        """The face if that tells the kind, and else "kind:face"."""
        return self._spelling if ":" in self._spelling else self.face

    def __repr__(self) -> str:
        return self._spelling

    __str__ = __repr__

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a die cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        return _die, (self.face, self.kind, self._spelling)


class _NumberDie(Die, int):
    pass


class _WordDie(Die, str):
    pass


def _die(face: Face, kind: str, spelling: str) -> Die:
    die = _WordDie(face) if isinstance(face, str) else _NumberDie(face)
    vars(die).update(face=face, kind=kind, _spelling=spelling)
    return die


def face_order(face: object) -> tuple[bool, Any]:
    """A key that sorts numbers before words."""
    return isinstance(face, str), face


def kinds_in(value: object) -> tuple[str, ...]:
    """What tells apart dice, or tuples of them, that are equal because their faces are."""
    if isinstance(value, tuple):
        return tuple(kind for item in value for kind in kinds_in(item))
    return (value.kind,) if isinstance(value, Die) else ()


def plain_kind(sides: int) -> str:
    return f"d{sides}"


@frozen(eq=False, slots=False)
class DiceSet:
    """`sides` lists each kind's faces, repeats included. `worths` says what words add up as."""

    sides: Mapping[str, tuple[Face, ...]]
    worths: Mapping[str, int] = field(factory=dict)
    tokens: tuple[int, ...] = ()

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        return (*self.sides, *[TOKEN] * bool(self.tokens))

    @cached_property
    def dice(self) -> tuple[Die, ...]:
        """What each place holds, in order of face and then of kind."""
        pairs = [(f, kind) for kind, own in self.sides.items() for f in dict.fromkeys((*own, kind))]
        pairs += [(number, TOKEN) for number in self.tokens]
        pairs.sort(key=lambda pair: face_order(pair[0]))

        def spelling(face: Face, kind: str) -> str:
            first, *others = (other for shown, other in pairs if shown == face)
            is_plain = kind == first == plain_kind(len(self.sides.get(kind, ())))
            return f"{kind}:{face}" if others and not is_plain else str(face)

        return tuple(_die(face, kind, spelling(face, kind)) for face, kind in pairs)

    @cached_property
    def faces(self) -> dict[Face, int]:
        """The first place of each face."""
        return {die.face: place for place, die in reversed(list(enumerate(self.dice, 1)))}

    @cached_property
    def _places(self) -> dict[tuple[str, Face], int]:
        return {(die.kind, die.face): place for place, die in enumerate(self.dice, 1)}

    def place(self, kind: str, face: Face | None = None) -> int | None:
        """With no face, that of the kind's unrolled dice."""
        return self._places.get((kind, kind if face is None else face))

    def place_of(self, value: object) -> int | None:
        """The die that Python means: a `Die`, a face, or "kind:face"."""
        if isinstance(value, Die):
            return self.place(value.kind, value.face)
        kind, face = read_die(value)
        return self.place(kind, face) if kind else self.faces.get(face)

    def worth(self, die: Die) -> int:
        return self.worths.get(die.face, 0) if isinstance(die.face, str) else die.face

    def all_with(self, test: Callable[[Die], bool]) -> int:
        """A bag that holds any number of the dice that pass the test."""
        places = (place for place, die in enumerate(self.dice, 1) if test(die))
        return dice.pack(places) * limits.DICE

    def sides_as_bag(self, kind: str) -> int:
        """One die for each side, so that a roll is a blind draw from this bag."""
        return dice.pack(self._places[kind, face] for face in self.sides[kind])

    def unpacked(self, bag: int) -> tuple[Die, ...]:
        return self.at(dice.faces(bag))

    def at(self, places: Iterable[int]) -> tuple[Die, ...]:
        return tuple(self.dice[place - 1] for place in places)


def read_die(value: object) -> tuple[str, Face]:
    """The kind, or "" if none is given, and the face of a `Die`, a face or "kind:face"."""
    if isinstance(value, Die):
        return value.kind, value.face
    kind, _, face = str(value).rpartition(":")
    return kind, int(face) if face.removeprefix("-").isdecimal() and len(face) < 12 else face
