"""Native code that takes one action in each of many games, and shows each its next decision."""

from enum import IntEnum

from piratedsl.codegen.builder import Memory, Module, Word
from piratedsl.encoding.episodes import REDEALS
from piratedsl.encoding.numbering_code import NO_NUMBER, write_numbers
from piratedsl.encoding.observations import Observations
from piratedsl.engine.compiler import dice_code, program
from piratedsl.engine.compiler.expressions import Sites
from piratedsl.engine.compiler.mask_code import as_seen_by, write_mask
from piratedsl.engine.compiler.program import COUNT, ROWS
from piratedsl.engine.native.play_loop import store_outcome
from piratedsl.engine.native.structs import Run
from piratedsl.engine.stand_off import LAST_STEP
from piratedsl.engine.state import Stop
from piratedsl.ir.game import STEPS, WORK, Game

# The words of a call. With no ACTIONS, every game is dealt afresh.
Call = IntEnum(
    "Call",
    "GAMES SLOTS KEY0 KEY1 MOST_DECISIONS TABLE NUMBERS FAILURES ACTIONS "
    "OBSERVATIONS OBSERVATION_SIZE MASKS MASK_SIZE SEATS ENDINGS UNNUMBERED",
    start=0,
)
Slot = IntEnum("Slot", "DEALS DECISIONS STATE", start=0)
TERMINATED, TRUNCATED = 1, 2  # endings
NO_CHOICE, ILLEGAL = 1, 2  # failures, beside the negative numbers of sites


def write_vector(game: Game, observations: Observations) -> tuple[Module, Sites]:
    """step(call, run) gives 0 or a failure."""
    module, sites = Module(), Sites()
    program.write_advance(module, game, sites)
    program.write_observe(module, game, sites)
    write_mask(module, game)
    observations.write(module, game, sites)
    write_numbers(module, game)
    _write_step_one(module, game)
    function, (call, run), _ = module.function("step", 2)
    with function.counting(0, call[Call.GAMES]) as number:
        failure = function.call("step_one", call, run, number)
        with function.when(failure, rarely=True):
            function.give(failure)
    function.give(0)
    return module, sites


def _write_step_one(module: Module, game: Game) -> None:
    function, (call, run), (number,) = module.function("step_one", 2, 1, inline=True)
    slot = call[Call.SLOTS].memory().at(number * (Slot.STATE + game.state_words))
    state, moves = slot.at(Slot.STATE), run[Run.MOVES].memory()
    tail = state.at(game.state_words)
    deal, show = function.label(), function.label()

    def is_at_decision() -> Word:
        with function.when((stop := function.call("advance", state, moves, 1)) < 0, rarely=True):
            function.give(stop)
        return stop.equals(Stop.DECISION)

    function.jump_if(call[Call.ACTIONS].equals(0), deal)
    _take(game, call, state, moves, call[Call.ACTIONS].memory()[number])
    slot[Slot.DECISIONS] += 1
    with function.when(is_at_decision()):
        is_short = slot[Slot.DECISIONS] < call[Call.MOST_DECISIONS]
        function.jump_if(is_short & (tail[STEPS] < LAST_STEP), show)
        call[Call.ENDINGS].memory()[number] = TRUNCATED
        function.jump(deal)
    call[Call.ENDINGS].memory()[number] = TERMINATED
    store_outcome(game, moves, function.constant(0), run, number)

    function.start(deal)
    slot[Slot.DECISIONS] = 0
    with function.counting(0, REDEALS):
        state.copy_from(run[Run.ORIGIN].memory(), game.state_words)
        # Each slot has its own series of deals, whatever the other slots do.
        dice_code.deal_into(
            tail, call[Call.KEY0], call[Call.KEY1], (slot[Slot.DEALS] << 32) + number
        )
        slot[Slot.DEALS] += 1
        function.jump_if(is_at_decision(), show)
    function.give(NO_CHOICE)

    function.start(show)
    _show(game, call, state, moves, number)
    function.give(0)


def _numbers(game: Game, call: Memory, state: Memory, moves: Memory) -> Memory:
    numbers, seat = call[Call.NUMBERS].memory(), state[game.slots[game.actor]]
    call.function.call("numbers", call[Call.TABLE].memory(), moves, numbers, seat)
    return numbers


def _take(game: Game, call: Memory, state: Memory, moves: Memory, action: Word) -> None:
    function, tail = call.function, state.at(game.state_words)
    # The legal moves are listed again, which must not count as more of the game's work.
    work, tail[WORK] = tail[WORK], 0
    function.call("advance", state, moves, 1)
    tail[WORK] = work
    numbers, taken = _numbers(game, call, state, moves), function.label()
    with function.counting(0, moves[COUNT]) as index, function.when(numbers[index].equals(action)):
        state.copy_from(moves.at(index * game.move_words + ROWS), game.move_words)
        function.jump(taken)
    function.give(ILLEGAL)
    function.start(taken)


def _show(game: Game, call: Memory, state: Memory, moves: Memory, number: Word) -> None:
    function, numbers = call.function, _numbers(game, call, state, moves)
    masks, first = call[Call.MASKS].memory(), number * call[Call.MASK_SIZE]
    with function.counting(0, moves[COUNT]) as index:
        call[Call.UNNUMBERED] |= numbers[index].equals(NO_NUMBER)
        with function.when(numbers[index].differs(NO_NUMBER)):
            masks.store_byte(first + numbers[index], function.constant(1))
    call[Call.SEATS].memory()[number] = seat = state[game.slots[game.actor]]
    row = call[Call.OBSERVATIONS].memory().at(number * call[Call.OBSERVATION_SIZE])
    seen = as_seen_by(game, state, seat)
    function.call("observation", seen, moves, row, call[Call.FAILURES].memory(), seat)
