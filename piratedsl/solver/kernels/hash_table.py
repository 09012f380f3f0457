"""Packing, numbering and finding positions.

A key is the number of its layout in four bytes, and then each word of the layout: one byte if it
is small, else an escape and eight. Zeros fill up its last word. Keys are compared in full.
"""

from piratedsl.codegen.builder import Memory, Module, Word
from piratedsl.codegen.typed_values import (
    Narrow,
    copy_words,
    forever,
    load_unaligned,
    store_unaligned,
)
from piratedsl.engine.compiler.dice_code import folded_product
from piratedsl.engine.dice_streams import GOLDEN
from piratedsl.solver.kernels.structs import ABSENT, Store

_HEADER_BYTES, _ESCAPE, _LOWER_HALF = 4, 255, 2**32 - 1


def longest_key(words: int) -> int:
    """In words, with room for the zeros that follow it."""
    return (_HEADER_BYTES + 9 * words) // 8 + 2


def advance(store: Memory, state: Memory, output: Memory, rolls: int = 0) -> Word:
    return store.function.call(store[Store.ADVANCE], state, output, rolls)


def child_after(store: Memory, state: Memory, move: Memory) -> Memory:
    child = store[Store.CHILD].memory()
    copy_words(child, state, store[Store.STATE_WORDS])
    copy_words(child, move, store[Store.MOVE_WORDS])
    return child


def _write_locate(module: Module) -> None:
    """locate(store, state, adding) -> the position's number, or ABSENT if it is not added."""
    function, (store, state), (adding,) = module.function("locate", 2, 1)
    count, keys = store[Store.COUNT], store[Store.KEYS].memory()
    key_at, slots = Narrow(store[Store.KEY_AT].memory()), store[Store.SLOTS].memory()
    key = keys.at(start := key_at[count])
    length = _pack(store, state, key)
    hashed = _hash(key, length)
    cursor = function.cell(hashed)
    with forever(function) as probe:
        slot = cursor.value & store[Store.MASK]
        cursor.value = slot + 1
        with function.when((entry := slots[slot]).equals(0)):
            with function.when(adding):
                slots[slot] = _entry(hashed, count)
                key_at[count + 1], store[Store.COUNT] = start + length, count + 1
            function.give(adding.pick(count, ABSENT))
        function.jump_if((entry ^ hashed) >> 32, probe)
        known = keys.at(key_at[number := (entry & _LOWER_HALF) - 1])
        with function.counting(0, length) as word:
            function.jump_if(known[word].differs(key[word]), probe)
        function.give(number)


def _entry(hashed: Word, number: Word) -> Word:
    return (hashed & ~_LOWER_HALF) | (number + 1)


def _pack(store: Memory, state: Memory, key: Memory) -> Word:
    function, key_bytes = store.function, Narrow(key, "i8")
    layout = state[0] * store[Store.SEATS] + state[store[Store.SEAT_WORD]]
    Narrow(key)[0] = layout
    pairs, layout_at = store[Store.LAYOUTS].memory(), store[Store.LAYOUT_AT].memory()
    end = function.cell(_HEADER_BYTES)
    with function.counting(layout_at[layout], layout_at[layout + 1]) as pair:
        value, ceiling = state[pairs[pair * 2]], pairs[pair * 2 + 1]
        value = (value < ceiling).pick(value, ceiling)
        is_small = (value + 1).below(_ESCAPE)
        key_bytes[end.value] = is_small.pick(value + 1, _ESCAPE)
        store_unaligned(key, end.value + 1, value)
        end.value += is_small.pick(1, 9)
    store_unaligned(key, end.value, 0)
    return (end.value + 7) >> 3


def _hash(key: Memory, length: Word) -> Word:
    hashed = key.function.cell(GOLDEN)
    with key.function.counting(0, length) as word:
        hashed.value = folded_product(hashed.value ^ key[word], GOLDEN)
    return folded_product(hashed.value, GOLDEN)


def _write_unpack(module: Module) -> None:
    """unpack(store, state, number). Words that do not matter become 0."""
    function, (store, state), (number,) = module.function("unpack", 2, 1)
    key = store[Store.KEYS].memory().at(Narrow(store[Store.KEY_AT].memory())[number])
    with function.counting(0, store[Store.STATE_WORDS]) as word:
        state[word] = 0
    layout, seats = Narrow(key)[0], store[Store.SEATS]
    state[0] = layout.apply("udiv", seats)
    state[store[Store.SEAT_WORD]] = layout.apply("urem", seats)
    pairs, layout_at = store[Store.LAYOUTS].memory(), store[Store.LAYOUT_AT].memory()
    at = function.cell(_HEADER_BYTES)
    with function.counting(layout_at[layout], layout_at[layout + 1]) as pair:
        is_small = (first := Narrow(key, "i8")[at.value]).differs(_ESCAPE)
        state[pairs[pair * 2]] = is_small.pick(first - 1, load_unaligned(key, at.value + 1))
        at.value += is_small.pick(1, 9)
    function.give(0)


def _write_unpack_all(module: Module) -> None:
    function, (store, numbers, states), (count,) = module.function("unpack_all", 3, 1)
    with function.counting(0, count) as row:
        function.call("unpack", store, states.at(row * store[Store.STATE_WORDS]), numbers[row])
    function.give(0)


def _write_reindex(module: Module) -> None:
    """reindex(store) enters every position in an empty table."""
    function, (store,), _ = module.function("reindex", 1)
    keys, key_at = store[Store.KEYS].memory(), Narrow(store[Store.KEY_AT].memory())
    slots, mask = store[Store.SLOTS].memory(), store[Store.MASK]
    with function.counting(0, store[Store.COUNT]) as number:
        hashed = _hash(keys.at(key_at[number]), key_at[number + 1] - key_at[number])
        slot = function.cell(hashed - 1)
        function.start(probe := function.label())
        slot.value = (slot.value + 1) & mask
        function.jump_if(slots[slot.value], probe)
        slots[slot.value] = _entry(hashed, number)
    function.give(0)


WRITERS = _write_locate, _write_unpack, _write_unpack_all, _write_reindex
