"""A state as Python sees it: a flat array of 64-bit words, laid out as `Game` says."""

from array import array
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import TypeAlias

from piratedsl.ir import dice, limits
from piratedsl.ir.code import DICE, DIE, FACE, NOBODY, PLAYER, TRUTH, Type, Variable
from piratedsl.ir.game import Game
from piratedsl.text import suggestion

State: TypeAlias = "array[int]"
_WORD_MASK = (1 << 64) - 1


class Stop(IntEnum):
    """Why play has stopped."""

    DECISION = 0
    ROLL = 1
    OVER = 2


def blank(words: int) -> State:
    return array("q", bytes(8 * words))


def to_words(value: int, width: int) -> list[int]:
    return [value] if width == 1 else [value >> 64 * word & _WORD_MASK for word in range(width)]


def flattened(game: Game, types: Iterable[Type], values: Iterable[int]) -> list[int]:
    """The words of several values, one after another."""
    pairs = zip(types, values, strict=True)
    return [word for type, value in pairs for word in to_words(value, game.width(type))]


def from_words(words: Sequence[int]) -> int:
    return sum(word << 64 * position for position, word in enumerate(words))


def read(game: Game, state: Sequence[int], variable: Variable, index: int = 0) -> int:
    width = game.width(variable.type)
    first = game.slots[variable] + index * width
    return state[first] if width == 1 else from_words(state[first : first + width])


def write(game: Game, state: State, variable: Variable, index: int, value: int) -> None:
    width = game.width(variable.type)
    for offset, word in enumerate(to_words(value, width)):
        state[game.slots[variable] + index * width + offset] = word


def from_python(game: Game, type: Type, value: object) -> int:
    """The value that a bot means, or a `ValueError`."""
    if type.words:
        if value not in type.words:
            raise ValueError(f"{value!r} is not {type}. {suggestion(str(value), type.words)}")
        return type.words.index(value)
    if game.dice_set and type in (DICE, DIE, FACE):
        is_bag = isinstance(value, list | tuple) and len(value) <= limits.DICE
        given = value if isinstance(value, list | tuple) and type == DICE else [value]
        places = [game.dice_set.place_of(die) or 0 for die in given]
        if all(places) and is_bag == (type == DICE):
            first = game.dice_set.faces[game.dice_set.dice[places[0] - 1].face] if places else 0
            return dice.pack(places) if is_bag else places[0] if type == DIE else first
    elif type == DICE and isinstance(value, Sequence) and len(value) <= limits.DICE:
        if all(isinstance(face, int) and 1 <= face <= game.top_face for face in value):
            return dice.pack(value)
    elif type == PLAYER:
        if value is None or (isinstance(value, int) and 0 <= value < game.seats):
            return NOBODY if value is None else value
    elif type == TRUTH:
        return int(bool(value))
    elif type != DICE and isinstance(value, int) and abs(value) <= limits.NUMBER:
        return value
    raise ValueError(f"{value!r} is not {type} of this game")
