"""Native code for what a state is worth at the start of a turn, or at the end of the game."""

import math

from piratedsl.analysis.compare.lookahead.records import ONE, Search, Sum, Term
from piratedsl.codegen.builder import Memory, Module, Word
from piratedsl.engine.compiler.program import ROWS
from piratedsl.engine.native.play_loop import beats
from piratedsl.ir.game import Game

CERTAIN = 1 << 40  # a whole win
_REACH, _STEP = 16 * ONE, ONE // 8  # of the table of the logistic curve
_PRIDE = 64  # a finished game keeps this small a part of its value, so that ties are played well


def write_leaves(module: Module, game: Game) -> None:
    """worth(search, state) and final_worth(search, state, output), both for Search.SEAT."""
    function, (search, state), _ = module.function("worth", 2)
    base, late, nearness = _sums(search, state)
    total = base + late.apply("ashr", 10) * (_logistic(nearness) >> 30)  # ten bits of each
    if not game.solo:
        total = _logistic(total)
    elif (game.lowest_first, game.result_name) == ((True,), "turns"):
        # No estimate may beat having finished a turn ago.
        total = least(total, state[game.slots[game.turns]] * -ONE + (ONE - 1))
    function.give(total)

    function, (search, state, output), _ = module.function("final_worth", 3)
    if game.solo:
        function.give(output[ROWS] * (-ONE if game.lower_is_better else ONE))
    else:
        pride = (function.call("worth", search, state) - CERTAIN // 2).apply("sdiv", _PRIDE)
        function.give(_share(game, output.at(ROWS), search[Search.SEAT]) + pride)


def least(first: Word, second: Word | int) -> Word:
    return (first < second).pick(first, second)


def greatest(first: Word, second: Word | int) -> Word:
    return (first > second).pick(first, second)


def _sums(search: Memory, state: Memory) -> list[Word]:
    function, count, stride = search.function, search[Search.TERM_COUNT], len(Term) + len(Sum)
    terms = search[Search.TERMS].memory().at(search[Search.SEAT] * count * stride)
    tables, totals = search[Search.TABLES].memory(), [function.cell(0) for _ in Sum]
    with function.counting(0, count) as number:
        term = terms.at(number * stride)
        x = (state[term[Term.WORD]] >> term[Term.SHIFT]) & term[Term.MASK]
        held = greatest(least(x, term[Term.HIGH]), term[Term.LOW])
        row = tables.at((term[Term.TABLE] + held) * len(Sum))
        for kind, total in enumerate(totals):
            total.value += x * term[len(Term) + kind] + row[kind]
    return [total.value for total in totals]


def _logistic(x: Word) -> Word:
    points = range(-_REACH, _REACH + _STEP + 1, _STEP)
    curve = x.function.table("logistic", [int(CERTAIN / (1 + math.exp(-p / ONE))) for p in points])
    along = greatest(least(x, _REACH), -_REACH) + _REACH
    index = along.apply("udiv", _STEP)
    rise = (curve[index + 1] - curve[index]) * (along & (_STEP - 1))
    return curve[index] + rise.apply("udiv", _STEP)


def _share(game: Game, scores: Memory, seat: Word) -> Word:
    function, criteria = scores.function, len(game.lowest_first)
    mine, equals = scores.at(seat * criteria), function.cell(0)
    beaten = function.cell(0)
    with function.counting(0, game.seats) as rival:
        theirs = scores.at(rival * criteria)
        beaten.value |= beats(game, theirs, mine)
        equals.value += beats(game, mine, theirs) ^ 1  # counts only if none is ahead
    return beaten.value.pick(0, function.constant(CERTAIN).apply("udiv", equals.value))
