"""The operations of ir/evaluate.py as native code.

A value is a list of words: one, or for dice as many as the game's highest face needs. Dice are
worked on eight faces at a time, which is sound because no count of dice passes 127.
"""

import operator
from collections.abc import Callable, Iterable
from functools import reduce

from piratedsl.codegen.builder import Function, Word
from piratedsl.ir.dice import FACES_IN_A_WORD
from piratedsl.ir.evaluate import MOST_SUBSETS
from piratedsl.ir.game import Game

Value = list[Word]
_ONES = 0x0101010101010101
_HIGH_BITS = _ONES << 7
_EVEN_BYTES = 0x00FF00FF00FF00FF


def _sum(words: Iterable[Word]) -> Word:
    return reduce(operator.add, words)


def _at_least(first: Word, second: Word) -> Word:
    """The high bit of each byte in which the first is at least the second."""
    return ((first | _HIGH_BITS) - second) & _HIGH_BITS


def _byte_total(word: Word) -> Word:
    return (word * _ONES) >> 56


def _floor_division(dividend: Word, divisor: Word) -> tuple[Word, Word]:
    quotient, remainder = dividend.apply("sdiv", divisor), dividend.apply("srem", divisor)
    rounded_up = remainder.differs(0) & ((remainder ^ divisor) < 0)
    return quotient - rounded_up, remainder + rounded_up.pick(divisor, 0)


_ON_NUMBERS: dict[str, Callable[..., Word]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": lambda first, second: _floor_division(first, second)[0],
    "remainder": lambda first, second: _floor_division(first, second)[1],
    "min": lambda first, second: (first < second).pick(first, second),
    "max": lambda first, second: (first > second).pick(first, second),
    "less": operator.lt,
    "within": lambda value, low, high: (value >= low) & (value <= high),
    "not": lambda truth: truth.equals(0),
    "seat bit": lambda seat: (seat.function.constant(1) << (seat + 1)) >> 1,
    "both": operator.and_,
}


class Operations:
    def __init__(self, function: Function, game: Game) -> None:
        self._function, self._game = function, game

    def apply(self, name: str, operands: list[Value]) -> Value:
        if name in _ON_NUMBERS:
            return [_ON_NUMBERS[name](*(word for (word,) in operands))]
        result: Value = getattr(self, name.replace(" ", "_"))(*operands)
        return result

    def top_face(self) -> Value:
        return [self._function.constant(self._game.top_face)]

    def equal(self, first: Value, second: Value) -> Value:
        return [reduce(operator.and_, map(Word.equals, first, second))]

    def ones(self, count: Value) -> Value:
        return count + [self._function.constant(0)] * (self._game.dice_words - 1)

    def die(self, face: Value) -> Value:
        return self.dice_showing(face[0] - 1, self._function.constant(1))

    def alike(self, face: Value, count: Value) -> Value:
        return self.dice_showing(face[0] - 1, count[0])

    def dice_showing(self, position: Word, count: Word) -> Value:
        """So many dice with the face `position + 1`."""
        dice = count << ((position & 7) << 3)
        if self._game.dice_words == 1:
            return [dice]
        return [(position >> 3).equals(word).pick(dice, 0) for word in range(self._game.dice_words)]

    def merge(self, first: Value, second: Value) -> Value:
        return list(map(operator.add, first, second))

    def split(self, bag: Value, part: Value) -> Value:
        return list(map(operator.sub, bag, part))

    def common(self, first: Value, second: Value) -> Value:
        return [a.bytewise("umin", b) for a, b in zip(first, second, strict=True)]

    def without(self, bag: Value, removed: Value) -> Value:
        return [a.bytewise("usub.sat", b) for a, b in zip(bag, removed, strict=True)]

    def has(self, bag: Value, wanted: Value) -> Value:
        return [reduce(operator.and_, map(_at_least, bag, wanted)).equals(_HIGH_BITS)]

    def size(self, bag: Value) -> Value:
        return [_byte_total(_sum(bag))]

    def pips(self, bag: Value) -> Value:
        """A product with the faces in reverse order adds up in its top 16 bits."""
        totals = []
        for index, word in enumerate(bag):
            for byte in (0, 1):
                first = FACES_IN_A_WORD * index + byte + 1
                faces = sum(first + 2 * lane << 48 - 16 * lane for lane in range(4))
                totals.append(((word >> 8 * byte) & _EVEN_BYTES) * faces)
        return [_sum(totals) >> 48]

    def count(self, bag: Value, face: Value) -> Value:
        position = face[0] - 1
        word = _sum((position >> 3).equals(index).pick(w, 0) for index, w in enumerate(bag))
        return [(word >> ((position & 7) << 3)) & 0xFF]

    def nth(self, bag: Value, position: Value) -> Value:
        """One more than the number of faces by which fewer than `position` dice have shown."""
        earlier = (position[0] - 1) * _ONES
        face, before = self._function.constant(1), self._function.constant(0)
        for word in bag:
            running = (word + before) * _ONES
            face += _byte_total(_at_least(earlier, running) >> 7)
            before = running >> 56
        return [face]

    def lowest(self, bag: Value, most: Value, order: Value) -> Value:
        return self._first(bag, most[0], self._ranked(order))

    def highest(self, bag: Value, most: Value, order: Value) -> Value:
        return self._first(bag, most[0], self._ranked(order)[::-1])

    def _ranked(self, order: Value) -> list[Word]:
        """The order is a constant, so this and the search for each face compile to nothing."""
        faces = (face for _, _, face in self._counts(order))
        return [face.equals(0).pick(plain, face) for plain, face in enumerate(faces, 1)]

    def _first(self, bag: Value, most: Word, faces: list[Word]) -> Value:
        kept, left = [self._function.constant(0)] * len(bag), _ON_NUMBERS["max"](most, 0)
        for face in faces:
            taken = _ON_NUMBERS["min"](self.count(bag, [face])[0], left)
            kept, left = self.merge(kept, self.alike([face], [taken])), left - taken
        return kept

    def subsets(self, bag: Value) -> Value:
        product = self._function.constant(1)
        for _, _, count in self._counts(bag):
            product *= count + 1
            product = (product < MOST_SUBSETS).pick(product, MOST_SUBSETS)
        return [product]

    def subset(self, bag: Value, number: Value) -> Value:
        """Divides by multiplying: the reciprocals stay the same through a loop over subsets."""
        chosen, rest = [self._function.constant(0)] * len(bag), number[0]
        for word, shift, count in self._counts(bag):
            reciprocal = self._function.constant(1 << 31).apply("udiv", count + 1) + 1
            quotient = (rest * reciprocal) >> 31  # exact below MOST_SUBSETS
            chosen[word] |= (rest - quotient * (count + 1)) << shift
            rest = quotient
        return chosen

    def _counts(self, bag: Value) -> Iterable[tuple[int, int, Word]]:
        for position in range(self._game.top_face):
            word, shift = position // FACES_IN_A_WORD, position % FACES_IN_A_WORD * 8
            yield word, shift, (bag[word] >> shift) & 0xFF
