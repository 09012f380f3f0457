"""A bag of dice as one integer: a byte for each face, from 1 up, that counts its dice."""

import math
from collections.abc import Iterable, Iterator

from piratedsl.ir import limits

FACES_IN_A_WORD = 8
PICK = limits.SIDES + 1  # in place of a roll's sides: it gives one number from 1 to its count


def pack(faces: Iterable[int]) -> int:
    return sum(1 << 8 * (face - 1) for face in faces)


def counts(bag: int) -> bytes:
    return bag.to_bytes((bag.bit_length() + 7) // 8, "little")


def faces(bag: int) -> tuple[int, ...]:
    """The faces, lowest first."""
    return tuple(face for face, count in enumerate(counts(bag), 1) for _ in range(count))


def count(bag: int, face: int) -> int:
    return bag >> 8 * (face - 1) & 0xFF if face >= 1 else 0


def common(first: int, second: int) -> int:
    return int.from_bytes(bytes(map(min, counts(first), counts(second))), "little")


def ranked(order: int, top_face: int) -> bytes:
    """The faces from lowest to highest. `order` has a byte for each, or is 0 for 1, 2, 3..."""
    return counts(order) or bytes(range(1, top_face + 1))


def lowest(bag: int, most: int, order: int) -> int:
    return _first(bag, most, ranked(order, len(counts(bag))))


def highest(bag: int, most: int, order: int) -> int:
    return _first(bag, most, reversed(ranked(order, len(counts(bag)))))


def _first(bag: int, most: int, in_order: Iterable[int]) -> int:
    kept, left = 0, max(most, 0)
    for face in in_order:
        left -= (taken := min(count(bag, face), left))
        kept |= taken << 8 * (face - 1)
    return kept


def count_subsets(bag: int) -> int:
    return math.prod(count + 1 for count in counts(bag))


def subset(bag: int, number: int) -> int:
    """The subset with this number, counting like an odometer whose fastest wheel is face 1."""
    chosen = 0
    for position, count in enumerate(counts(bag)):
        number, taken = divmod(number, count + 1)
        chosen |= taken << 8 * position
    return chosen


def count_throws(count: int, sides: int) -> int:
    return count if sides == PICK else math.comb(count + sides - 1, count)


def throws(count: int, sides: int, face: int = 1) -> Iterator[tuple[int, int]]:
    """Each bag that the dice can fall as, with faces from `face` up, and in how many orders."""
    if sides == PICK:
        yield from ((number, 1) for number in range(1, count + 1))
        return
    shift = 8 * (face - 1)
    if face == sides or not count:
        yield count << shift, 1
        return
    for alike in range(count, -1, -1):
        places = math.comb(count, alike)
        for rest, ways in throws(count - alike, sides, face + 1):
            yield rest | alike << shift, ways * places
