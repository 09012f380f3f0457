"""The dice: a counter-based generator, keyed by deal, with a stream for each turn.

A deal has a 128-bit key. A draw is the SplitMix64 finaliser of a counter, which one half of the
key offsets and the other masks. One draw gives up to six dice as its digits, and is rejected
where that would be biased (Lemire, "Fast random integer generation in an interval").
"""

import hashlib
import secrets
from collections.abc import MutableSequence, Sequence

from piratedsl.ir.game import KEY0, KEY1, STEPS, STREAM

Key = tuple[int, int]

GOLDEN = 0x9E3779B97F4A7C15
STREAM_STRIDE = 0xD1342543DE82EF95
MIX_ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))
MIX_LAST_SHIFT = 31
DICE_IN_A_DRAW = 6
_WORD = 1 << 64


def seed_or_new(seed: int | None) -> int:
    """A new one is short, since the user is shown it and may type it again."""
    return secrets.randbelow(10**9) if seed is None else seed


def key_from(*parts: object) -> Key:
    digest = hashlib.blake2b(repr(parts).encode(), digest_size=16, person=b"dice").digest()
    return int.from_bytes(digest[:8], "little"), int.from_bytes(digest[8:], "little")


def signed(word: int) -> int:
    return (word + _WORD // 2) % _WORD - _WORD // 2


def mix(word: int) -> int:
    word %= _WORD
    for shift, multiplier in MIX_ROUNDS:
        word = (word ^ word >> shift) * multiplier % _WORD
    return word ^ word >> MIX_LAST_SHIFT


def deal_into(state: MutableSequence[int], key: Key, deal: int) -> None:
    """Gives a state the dice of a deal, from wherever it stands."""
    state[KEY0] = signed(mix(key[0] + deal * GOLDEN))
    state[KEY1] = signed(mix(key[1] ^ state[KEY0]))
    state[STREAM] = state[KEY0]


def reseed(state: MutableSequence[int], stream: int) -> None:
    state[STREAM] = signed(state[KEY0] + stream * STREAM_STRIDE)


def least_fair_draw(sides: int) -> int:
    return int(_WORD % sides**DICE_IN_A_DRAW)


def roll(state: MutableSequence[int], count: int, sides: int) -> list[int]:
    faces: list[int] = []
    while len(faces) < count:
        state[STREAM] = signed(state[STREAM] + GOLDEN)
        draw = mix(state[STREAM] ^ state[KEY1])
        digits = []
        for _ in range(DICE_IN_A_DRAW):
            digit, draw = divmod(draw * sides, _WORD)
            digits.append(digit + 1)
        if draw >= least_fair_draw(sides):
            faces += digits
    return faces[:count]


def pick(state: MutableSequence[int], choices: int) -> int:
    """One number from 1 to `choices`."""
    while True:
        state[STREAM] = signed(state[STREAM] + GOLDEN)
        digit, rest = divmod(mix(state[STREAM] ^ state[KEY1]) * choices, _WORD)
        if rest >= _WORD % choices:
            return digit + 1


def random_choice(state: Sequence[int], choices: int) -> int:
    """The choice of a stand-in, which draws nothing from the dice."""
    return mix(state[KEY1] + state[STEPS] * GOLDEN) * choices // _WORD
