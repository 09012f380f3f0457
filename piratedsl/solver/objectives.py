"""A game changed so that it stops at what is being asked about. Its blocks keep their numbers."""

from functools import lru_cache, reduce

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from piratedsl.ir import code
from piratedsl.ir.code import NUMBER, BasicBlock, Const, Expr, Local, Op, Read, Variable
from piratedsl.ir.game import Game
from piratedsl.ir.rewards import Rewards, paying, rewards_in

TURN_TAKEN = "a turn"  # the label of a roll of one blank die, which is there to be counted
RESULT_WORD = 1  # no move follows the end, so the result can stand where a move's value would
_RESULT = Variable("result", NUMBER)


def costs_turns(game: Game) -> bool:
    return game.solo and game.lower_is_better and game.result_name == "turns"


def sign(game: Game) -> int:
    """The solver always maximises: its values are the game's times this."""
    return -1 if game.solo and game.lower_is_better else 1


@lru_cache(maxsize=4)
def rewards_of(game: Game) -> Rewards:
    """Only a solo game has any: a share of the win is no sum."""
    finish = next(block.exit for block in game.program if isinstance(block.exit, code.Finish))
    if not game.solo or costs_turns(game):
        return Rewards({}, _result(game, finish))
    return rewards_in(game, finish.scores[0][0])


def whole_game(game: Game) -> Game:
    """At the end only the result is left: alone the ranking value, else a bit for each winner.

    Rewards are no part of it, since they are paid on the way.
    """
    program, rewards = list(game.program), rewards_of(game)
    paid = paying(game, rewards)
    for number, block in enumerate(paid.program):
        program[number] = block
        if isinstance(finish := game.program[number].exit, code.Finish):
            ranked = finish.scores[0] if game.solo else ()  # unread, but they may fail
            results = (code.Set(Read(_RESULT), value) for value in (*ranked, rewards.rest))
            no_seat = code.Set(Read(game.turn_seat), Const(0))
            program[number] = BasicBlock((*results, no_seat), code.Jump(len(program)))
            program.append(BasicBlock((), code.Finish(((Read(_RESULT),),))))
        elif costs_turns(game) and (position := _note(block, "turn start")) is not None:
            program[number] = BasicBlock(block.steps[:position], code.Jump(len(program)))
            counted = code.Roll(Const(1), 1, _RESULT, len(program) + 1, TURN_TAKEN)
            program += [BasicBlock((), counted), BasicBlock(block.steps[position:], block.exit)]
    return evolve(game, program=tuple(program), slots={**paid.slots, _RESULT: RESULT_WORD})


def payoffs(game: Game, results: NDArray[np.int64]) -> NDArray[np.float64]:
    """By end of the whole game, and seat."""
    if game.solo:
        return results[:, None].astype(np.float64) * sign(game)
    won = results[:, None] >> np.arange(game.seats) & 1
    return np.asarray(won / won.sum(axis=1, keepdims=True))


def first_turn(game: Game) -> Game:
    """The end of the first turn leads to the last block."""
    end = code.Jump(len(game.program))
    cuts = ((block, _note(block, "turn end")) for block in game.program)
    program = [block if cut is None else BasicBlock(block.steps[:cut], end) for block, cut in cuts]
    return evolve(game, program=(*program, BasicBlock((), code.Finish(()))))


def _note(block: BasicBlock, kind: str) -> int | None:
    notes = enumerate(step.kind if isinstance(step, code.Note) else None for step in block.steps)
    return next((position for position, noted in notes if noted == kind), None)


def _result(game: Game, finish: code.Finish) -> Expr:
    if game.solo:
        return Const(0)  # its turns are counted on the way
    names = [[Local() for _ in row] for row in finish.scores]
    bits: list[Expr] = []
    for seat, own in enumerate(names):
        beaten = reduce(_either, (_beats(game, rival, own) for rival in names if rival is not own))
        bits.append(code.If(beaten, Const(0), Const(1 << seat)))
    result = reduce(lambda first, second: Op("add", (first, second)), bits)
    for row, scores in zip(names, finish.scores, strict=True):
        for local, score in zip(row, scores, strict=True):
            result = code.Let(local, score, result)
    return result


def _either(first: Expr, second: Expr) -> Expr:
    return Op("max", (first, second))


def _beats(game: Game, first: list[Local], second: list[Local]) -> Expr:
    beats: Expr = Const(0)
    for lowest, pair in zip(game.lowest_first[::-1], zip(first[::-1], second[::-1])):  # noqa: B905
        beats = code.If(Op("equal", pair), beats, Op("less", pair if lowest else pair[::-1]))
    return beats
