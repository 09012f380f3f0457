"""Estimates the trees of a game with secrets, to refuse at once one that is too large."""

from collections.abc import Sequence
from random import Random
from statistics import fmean
from typing import NamedTuple

from piratedsl.codegen.structs import Words, address_of
from piratedsl.engine.compiler.program import COUNT, ROWS, output_words
from piratedsl.engine.state import State, Stop, blank, read, to_words
from piratedsl.ir import code, dice
from piratedsl.solver import limits
from piratedsl.solver.secrets.answers import Bots, ask
from piratedsl.solver.secrets.machine_code import GameCode

_STEPS, _LONGEST_GAME = 3_000, 600
_VAST = 1e30


class Estimate(NamedTuple):
    leaves: float  # in the trees that one game passes through
    joins_rounds: bool  # whether a round has ended with a lasting secret still hidden


def size_of_trees(game_code: GameCode, bots: Bots) -> Estimate:
    """From the branches on random paths (Knuth, 1975).

    It is right on average, and far more often too low than too high.
    """
    rng, games, steps = Random(0), list[Estimate](), 0
    output = Words(output_words(game_code.outline.game))
    while steps < _STEPS:
        found, length = _one_game(game_code, bots, output, rng)
        games.append(found)
        steps += length
    return Estimate(fmean(each.leaves for each in games), any(each.joins_rounds for each in games))


def _one_game(game_code: GameCode, bots: Bots, output: Words, rng: Random) -> tuple[Estimate, int]:
    outline, leaves, branches, joins = game_code.outline, 0.0, 1.0, False
    state = blank(outline.game.state_words)
    for step in range(1, _LONGEST_GAME + 1):  # noqa: B007
        stop = game_code.checked(game_code.advance(address_of(state), output.address, 0))
        if state[0] == outline.round_start:
            if any(state[word] for word in outline.lasting_flags):
                joins |= read(outline.game, state, outline.game.round) > 0
            else:
                leaves, branches = leaves + branches, 1.0
            state[0] = outline.onward
        elif stop == Stop.OVER or branches > _VAST:
            break
        else:
            is_open = game_code.is_open(address_of(state))
            ways = _move_at_random(game_code, bots, state, output.words, rng)
            branches *= 1 if is_open else ways
    return Estimate(leaves + branches, joins), step


def _move_at_random(
    game_code: GameCode, bots: Bots, state: State, output: memoryview, rng: Random
) -> int:
    """Gives the number of moves that there were."""
    game, count = game_code.outline.game, output[COUNT]
    if isinstance(roll := game.program[state[0]].exit, code.Roll):
        if roll.sides == dice.PICK:
            bag = rng.randint(1, count)
        else:
            bag = dice.pack(rng.choices(range(1, roll.sides + 1), k=count))
        move = [roll.target, *to_words(bag, game.dice_words)]
        if (count := dice.count_throws(count, roll.sides)) > limits.OUTCOMES:
            reason = f"one of its rolls can fall in more than {limits.OUTCOMES:,} ways"
            raise limits.too_large(game.name, reason)
    else:
        places: Sequence[int] = range(count)
        if bots[state[game.slots[game.actor]]]:
            places = [at for at, chance in enumerate(ask(game_code, bots, state)[2]) if chance]
        count, row = len(places), ROWS + rng.choice(places) * game.move_words
        move = output[row : row + game.move_words].tolist()
    for place, word in enumerate(move):
        state[place] = word
    return count
