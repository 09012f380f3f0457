"""Sets of positions that grow as the search goes, and runs of numbers."""

import numpy as np

from piratedsl.solver.by_turns.kernels.loader import linker
from piratedsl.solver.graph.positions import Integers, Positions
from piratedsl.solver.kernels.loader import address_of_kernel
from piratedsl.solver.kernels.structs import Store

GROWTH, MOST_WORDS = 1.2, 2**31 - 2
_APART = 8  # spare keys, so that two threads never write to one cache line


def bytes_of(store: Positions) -> int:
    return 8 * store.key_words + 4 * len(store) + store.slots.nbytes


def make_room(store: Positions, more: int) -> None:
    count, words = len(store) + more, store.key_words + (more + 1) * store.longest_key
    if count >= len(store.key_at) or words > len(store.keys):
        store.reserve(int(count * GROWTH), int(words + store.key_words * (GROWTH - 1)))


def numbers_in(store: Positions, states: Integers, adding: bool = True) -> Integers:
    """Those that are new are added, or else are below 0."""
    make_room(store, len(states))
    numbers = np.empty(len(states), np.int64)
    arrays = store.record.address, states.ctypes.data, numbers.ctypes.data
    linker("locate_rows", 6)(*arrays, address_of_kernel("locate"), len(states), adding)
    return numbers


def share(store: Positions, readers: list[Positions]) -> None:
    """Lets other threads look positions up. Each packs its keys in a spare place of its own."""
    make_room(store, _APART * (len(readers) + 1))
    for number, reader in enumerate(readers, 1):
        for field in (Store.KEYS, Store.KEY_AT, Store.SLOTS, Store.MASK):
            reader.record.words[field] = store.record.words[field]
        reader.record.words[Store.COUNT] = own = len(store) + _APART * number
        store.key_at[own] = store.key_words + _APART * number * store.longest_key


def runs(starts: Integers, lengths: Integers) -> Integers:
    """The ranges of these starts and lengths, one after another."""
    return np.asarray(
        np.arange(lengths.sum()) + (starts - lengths.cumsum() + lengths).repeat(lengths)
    )
