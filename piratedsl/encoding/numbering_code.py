"""numbering.py as native code: a hash table from a move to its number."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from piratedsl.codegen.builder import Module
from piratedsl.encoding.numbering import Numbering, players_from, signature
from piratedsl.engine import dice_streams
from piratedsl.engine.actions import move_length
from piratedsl.engine.compiler import dice_code
from piratedsl.engine.compiler.program import COUNT, ROWS
from piratedsl.engine.dice_streams import GOLDEN
from piratedsl.engine.state import flattened, from_python
from piratedsl.ir import dice
from piratedsl.ir.code import DICE, PLAYER
from piratedsl.ir.game import Game

NO_NUMBER = -1
_MASK, _FIRST_SPARE, _SIZE, _ENTRIES = range(4)  # then a digest and a number for each entry


def move_table(game: Game, numbering: Numbering) -> NDArray[np.int64]:
    known = dict(_digests(game, numbering))
    mask = (1 << (2 * len(known)).bit_length()) - 1
    entries = [(0, NO_NUMBER)] * (mask + 1)
    for digest, number in known.items():
        place = digest & mask
        while entries[place][1] != NO_NUMBER:
            place = (place + 1) & mask
        entries[place] = dice_streams.signed(digest), number
    return np.append([mask, len(numbering.numbers), len(numbering)], entries).astype(np.int64)


def _digests(game: Game, numbering: Numbering) -> Iterator[tuple[int, int]]:
    for block, kind in game.actions.items():
        name, types = signature(kind)
        for seat in range(game.seats if PLAYER in types else 1):
            seats = {said: player for player, said in players_from(seat, game.seats).items()}
            for action, number in numbering.numbers.items():
                if action.name != name:
                    continue
                values = (
                    dice.pack(x)
                    if t == DICE and not t.dice_set
                    else from_python(game, t, seats[x] if t == PLAYER else x)
                    for t, x in zip(types, action.args, strict=True)
                )
                digest = seat * GOLDEN
                for word in (block, *flattened(game, types, values)):
                    digest = dice_streams.mix(digest + word + GOLDEN)
                yield digest, number


def write_numbers(module: Module, game: Game) -> None:
    """numbers(table, moves, row, seat) gives each legal move its number, or `NO_NUMBER`."""
    function, (table, moves, row), (seat,) = module.function("numbers", 3, 1, alone=True)
    blocks = range(len(game.program))
    by_seat = {block for block, kind in game.actions.items() if PLAYER in signature(kind)[1]}
    lengths = [move_length(game, block) if block in game.actions else 0 for block in blocks]
    length_of = function.table("move_lengths", lengths)
    seat_factor = function.table("seat_factors", [GOLDEN * (block in by_seat) for block in blocks])
    spare = function.cell(table[_FIRST_SPARE])
    with function.counting(0, moves[COUNT]) as index:
        move = moves.at(index * game.move_words + ROWS)
        digest = function.cell(seat * seat_factor[move[0]])
        with function.counting(0, length_of[move[0]]) as word:
            digest.value = dice_code.mix(digest.value + move[word] + GOLDEN)
        place = function.cell(digest.value)
        function.start(probe := function.label())
        entry = table.at((place.value & table[_MASK]) * 2 + _ENTRIES)
        place.value += 1
        function.jump_if(entry[0].differs(digest.value) & entry[1].differs(NO_NUMBER), probe)
        row[index] = entry[1]
        with function.when(entry[1].equals(NO_NUMBER) & (spare.value < table[_SIZE]), rarely=True):
            row[index] = spare.value
            spare.value += 1
    function.give(0)
