"""The sampling of engine/stand_off.py as native code. A sample is a digest of the position."""

from piratedsl.codegen.builder import Memory, Word
from piratedsl.engine import stand_off
from piratedsl.engine.compiler import dice_code
from piratedsl.engine.dice_streams import GOLDEN
from piratedsl.engine.progress_words import NEVER, position_words
from piratedsl.engine.stand_off import FIRST_SAMPLE, NEXT_ROUND, STEP_LIMIT, TAKEN
from piratedsl.ir.game import STEPS, Game


def begin(game: Game, watch: Memory, unwatched: Word) -> None:
    watch[NEXT_ROUND] = unwatched.pick(NEVER, stand_off.first_sample_round(game))
    watch[STEP_LIMIT] = unwatched.pick(NEVER, stand_off.LAST_STEP)
    watch[TAKEN] = 0


def is_due(game: Game, watch: Memory, state: Memory) -> Word:
    """Whether this decision needs `sample`. It is all that a game of ordinary length pays."""
    return (state[game.slots[game.round]] >= watch[NEXT_ROUND]) | _is_late(game, watch, state)


def sample(game: Game, watch: Memory, state: Memory) -> Word:
    """Gives whether Python must look at the watch."""
    function, round = watch.function, state[game.slots[game.round]]
    with function.when(round >= watch[NEXT_ROUND]):
        words, digest = position_words(game), function.cell(GOLDEN)
        table = function.table("position_words", words)
        with function.counting(0, len(words)) as index:
            digest.value = dice_code.chain(digest.value, state[table[index]])
        watch[watch[TAKEN] + FIRST_SAMPLE] = digest.value
        watch[NEXT_ROUND] = round + stand_off.ROUNDS_APART
        watch[TAKEN] += 1
    return watch[TAKEN].equals(stand_off.SAMPLES) | _is_late(game, watch, state)


def _is_late(game: Game, watch: Memory, state: Memory) -> Word:
    return state.at(game.state_words)[STEPS] >= watch[STEP_LIMIT]
