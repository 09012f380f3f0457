"""Estimates the size of a game's graph, to refuse one that is too large before memory fills."""

from array import array

import numpy as np

from piratedsl.engine.compiler.program import COUNT, ROWS
from piratedsl.engine.state import Stop
from piratedsl.ir import dice
from piratedsl.ir.code import Roll
from piratedsl.solver import limits
from piratedsl.solver.graph.positions import Integers, Positions
from piratedsl.solver.graph.reduction import Reduction
from piratedsl.solver.kernels.loader import address_of_kernel, run
from piratedsl.solver.kernels.structs import ABSENT

_SAMPLE, _SAMPLE_KEY_WORDS = 1_000_000, 80_000_000
_STAGES, _FRONTIER_SAMPLE = 4, 32
_CAUTION = 20  # added to the positions met twice, which come in runs and so vary a lot


def fewest_positions(reduction: Reduction, sample: int = _SAMPLE) -> float:
    """A low estimate, from how seldom random games meet (Chao, 1987).

    Games meet often as they start, so each stage of the game is taken by itself.
    """
    positions = Positions(reduction)
    count = min(sample, _SAMPLE_KEY_WORDS // positions.longest_key)
    positions.keys = np.empty((count + 1) * positions.longest_key, np.int64)  # mostly untouched
    positions.reserve(count, 0)
    numbers = np.empty(count, np.int64)
    count = run("wander", positions.record, numbers, address_of_kernel("locate"), count)
    numbers = numbers[:count]
    is_break = numbers == ABSENT
    game = is_break.cumsum()
    lengths = np.bincount(game)
    stage = (np.arange(count) - (lengths.cumsum() - lengths)[game]) * _STAGES // lengths[game]
    sightings = game * count + numbers
    return max(_chao(sightings[~is_break & (stage == each)], count) for each in range(_STAGES))


def _chao(sightings: Integers, count: int) -> float:
    ordered = np.sort(sightings)
    games_by_position = np.bincount(ordered[np.diff(ordered, prepend=-1) > 0] % count)
    once, twice = ((games_by_position == times).sum() for times in (1, 2))
    return float((games_by_position > 0).sum() + once * once / (2 * (twice + _CAUTION)))


def work_ahead(positions: Positions, expanded: int, bots: int, perfect: int) -> list[float]:
    """Low estimates for the positions that have no edges yet: their edges, the moves that are
    listed on the way along those, and the questions to bots.

    `bots` and `perfect` have a bit for each seat that is played so.
    """
    game, output, found = positions.game, positions.moves.words, []
    for row in positions.states(np.linspace(expanded, len(positions) - 1, _FRONTIER_SAMPLE)):
        state = array("q", row.tobytes())
        stop, edges = positions.advance(state), 0
        actor = (stop == Stop.DECISION) << state[game.slots[game.actor]]
        if stop == Stop.DECISION:
            edges = 1 if actor & (bots | perfect) else output[COUNT]
            memoryview(state)[: game.move_words] = output[ROWS : ROWS + game.move_words]
        elif stop == Stop.ROLL and isinstance(roll := game.program[state[0]].exit, Roll):
            merged = positions.reduction.rolls.merged(state[0], output[COUNT]) or ()
            edges = len(merged) or min(
                dice.count_throws(output[COUNT], roll.sides), limits.OUTCOMES
            )
            state[0], state[1] = roll.target, output[COUNT]  # all ones
        lists = edges and positions.advance(state) == Stop.DECISION
        found.append((edges, edges * output[COUNT] * lists, bool(actor & bots)))
    # The greatest are left out, since so small a sample may have met them by luck.
    means = np.sort(found, axis=0)[: -_FRONTIER_SAMPLE // 4].sum(axis=0) / _FRONTIER_SAMPLE
    return list(means * (len(positions) - expanded))
