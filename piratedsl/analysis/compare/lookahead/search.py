"""Native code that chooses a move.

A move that ends the turn is worth what the next turn's start is worth. A move that rolls is worth
the mean, over sample rolls, of the best way to end the turn then. Samples go to the moves that
still look good, by sequential halving (Karnin, Koren and Somekh, 2013).
"""

from math import isqrt

from piratedsl.analysis.compare.lookahead.frames import NO_VALUE, Frames
from piratedsl.analysis.compare.lookahead.horizon import Fact, Leads
from piratedsl.analysis.compare.lookahead.leaves import greatest
from piratedsl.analysis.compare.lookahead.records import DEPTH, MOST_CANDIDATES, Candidate, Search
from piratedsl.codegen.builder import Cell, Memory, Operand, Word
from piratedsl.engine.compiler import dice_code
from piratedsl.engine.compiler.program import COUNT, ROWS
from piratedsl.engine.dice_streams import GOLDEN
from piratedsl.engine.state import Stop
from piratedsl.ir import limits
from piratedsl.ir.dice import FACES_IN_A_WORD
from piratedsl.ir.game import KEY0, KEY1, STEPS, STREAM, WORK

_NARROW, _SECOND_SAMPLES = 3, 8  # with so few moves, a second roll is looked at too
_FEWEST_SAMPLES = 2
# Each die steps through its faces by an irrational stride, so that a few samples fall evenly.
_PRIMES = [n for n in range(2, 8 * limits.DICE) if all(n % d for d in range(2, isqrt(n) + 1))]
_STRIDES = [GOLDEN, *(isqrt(prime << 128) % 2**64 for prime in _PRIMES if prime != 5)]


class SearchWriter(Frames):
    def write(self) -> None:
        self._write_close()
        self._write_gather()
        self._write_playout()
        self._write_choose()

    def _write_close(self) -> None:
        """close(search, depth, thorough): the best, or else the first, way on with no roll."""
        function, (search,), (depth, thorough) = self._module.function("close", 1, 2)
        best = function.cell(NO_VALUE)
        with function.when(depth + 1 < DEPTH), self._each_move(search, depth) as (_, move):
            leads = self._fact(search, move[0], Fact.LEADS)
            with function.when(leads < thorough.pick(Leads.TO_A_ROLL, Leads.MAYBE_BACK)):
                stop = self._try(search, depth, move)
                value = function.cell(self._leaf(search, depth + 1, stop))
                with function.when(value.value.equals(NO_VALUE) & stop.equals(Stop.DECISION)):
                    value.value = function.call("close", search, depth + 1, 0)
                best.value = greatest(best.value, value.value)
                with function.when(thorough.equals(0) & value.value.differs(NO_VALUE)):
                    function.give(value.value)
        function.give(best.value)

    def _write_gather(self) -> None:
        """gather(search, depth, first move): notes what one or two moves in a row lead to."""
        function, (search,), (depth, first) = self._module.function("gather", 1, 2)
        with self._each_move(search, depth) as (index, move):
            root, stop = depth.pick(first, index), self._try(search, depth, move)
            value = function.cell(self._leaf(search, depth + 1, stop))
            with function.when(value.value.equals(NO_VALUE) & stop.equals(Stop.DECISION)):
                deeper = depth.equals(0) & self._is_mine(search, depth + 1)
                with function.when(deeper):
                    function.call("gather", search, depth + 1, root)
                with function.when(deeper ^ 1):
                    value.value = function.call("close", search, depth + 1, 0)
                    with function.when(value.value.equals(NO_VALUE)):
                        self._add_candidate(search, depth + 1, root, 0)
            with function.when(stop.equals(Stop.ROLL)):
                self._add_candidate(search, depth + 1, root, self._output(search, depth + 1)[COUNT])
            with function.when(value.value > search[Search.BEST_SURE]):
                search[Search.BEST_SURE], search[Search.BEST_SURE_MOVE] = value.value, root
        function.give(0)

    def _write_playout(self) -> None:
        """playout(search, start, dice, sample, depth): its value. Like samples have like dice."""
        function, (search, start), (dice, sample, depth) = self._module.function("playout", 2, 3)
        game, state, salt = self._game, self._state(search, depth), search[Search.SALT] + depth
        state.copy_from(start, game.state_words)
        tail = state.at(game.state_words)
        tail[KEY0] = tail[STREAM] = dice_code.mix(salt + sample * GOLDEN)
        tail[KEY1], tail[STEPS], tail[WORK] = salt, 0, 0
        with function.when(dice):
            self._throw(search, state, dice, sample, dice_code.mix(salt))
        function.start(onward := function.label())
        stop, output = self._advance(search, depth, rolls=1), self._output(search, depth)
        value = function.cell(self._leaf(search, depth, stop))
        with function.when(value.value.equals(NO_VALUE) & stop.equals(Stop.DECISION)):
            mine = self._is_mine(search, depth)
            value.value = function.call("close", search, depth, mine)
            with function.when(mine & depth.equals(1) & (output[COUNT] <= _NARROW)):
                self._roll_again(search, depth, sample, value)
            with function.when(value.value.equals(NO_VALUE)):
                index = dice_code.random_word(tail).high_product(output[COUNT])
                state.copy_from(output.at(index * game.move_words + ROWS), game.move_words)
                function.jump(onward)
        function.give(value.value.equals(NO_VALUE).pick(0, value.value))

    def _roll_again(self, search: Memory, depth: Word, sample: Word, best: Cell) -> None:
        function, first = search.function, sample * _SECOND_SAMPLES
        with self._each_move(search, depth) as (_, move):
            stop = function.cell(Stop.OVER)
            with function.when(self._fact(search, move[0], Fact.LEADS).equals(Leads.TO_A_ROLL)):
                stop.value = self._try(search, depth, move)
            with function.when(stop.value.equals(Stop.ROLL)):
                start = self._state(search, depth + 1), self._output(search, depth + 1)[COUNT]
                total = function.cell(0)
                with function.counting(first, first + _SECOND_SAMPLES) as inner:
                    total.value += function.call("playout", search, *start, inner, depth + 2)
                best.value = greatest(best.value, total.value.apply("sdiv", _SECOND_SAMPLES))

    def _write_choose(self) -> None:
        """choose(search): the index of the best move at depth 0."""
        function, (search,), _ = self._module.function("choose", 1)
        state = self._state(search, 0)
        search[Search.SEAT] = state[self._game.slots[self._game.actor]]
        state[self._game.state_words + WORK] = 0
        search[Search.BEST_SURE], search[Search.BEST_SURE_MOVE] = NO_VALUE, 0
        search[Search.CANDIDATE_COUNT] = 0
        self._advance(search, 0, rolls=0)
        function.call("gather", search, 0, 0)
        alive, samples = function.cell(search[Search.CANDIDATE_COUNT]), function.cell(0)
        best, best_move = function.cell(NO_VALUE), function.cell(0)
        function.start(stage := function.label())
        with function.when((alive.value > 0) & search[Search.FAILURE].equals(0)):
            before, contenders = samples.value, alive.value
            each = search[Search.BREADTH].apply("udiv", contenders)
            samples.value = now = before + greatest(each, _FEWEST_SAMPLES)
            sum_of_means, best.value = function.cell(0), NO_VALUE
            with self._each_alive(search) as candidate:
                with function.counting(before, now) as sample:
                    start = candidate.at(len(Candidate)), candidate[Candidate.DICE]
                    value = function.call("playout", search, *start, sample, 1)
                    candidate[Candidate.TOTAL] += value
                sum_of_means.value += (mean := candidate[Candidate.TOTAL].apply("sdiv", now))
                with function.when(mean > best.value):
                    best.value, best_move.value = mean, candidate[Candidate.MOVE]
            alive.value, bar = 0, sum_of_means.value.apply("sdiv", contenders)
            with self._each_alive(search) as candidate:
                stays = candidate[Candidate.TOTAL].apply("sdiv", now) > bar
                candidate[Candidate.MOVE] = stays.pick(candidate[Candidate.MOVE], -1)
                alive.value += stays
            function.jump_if((alive.value > 1) & (alive.value < contenders), stage)
        sure = search[Search.BEST_SURE] >= best.value
        function.give(sure.pick(search[Search.BEST_SURE_MOVE], best_move.value))

    def _throw(self, search: Memory, state: Memory, dice: Word, sample: Word, salt: Word) -> None:
        function, strides = search.function, search.function.table("strides", _STRIDES)
        sides = self._fact(search, state[0], Fact.SIDES)
        state[0] = self._fact(search, state[0], Fact.AFTER_ROLL)
        for word in range(self._game.dice_words):
            state[1 + word] = 0
        with function.counting(0, dice) as die:
            phase = dice_code.mix(salt + die) + sample * strides[die]
            face = phase.high_product(sides)
            shift = face.apply("urem", FACES_IN_A_WORD) * 8
            state[face.apply("udiv", FACES_IN_A_WORD) + 1] += function.constant(1) << shift

    def _add_candidate(self, search: Memory, depth: Word, move: Word, dice: Operand) -> None:
        with search.function.when((count := search[Search.CANDIDATE_COUNT]) < MOST_CANDIDATES):
            candidate = self._candidate(search, count)
            candidate[Candidate.MOVE], candidate[Candidate.DICE] = move, dice
            candidate[Candidate.TOTAL], search[Search.CANDIDATE_COUNT] = 0, count + 1
            state = self._state(search, depth)
            candidate.at(len(Candidate)).copy_from(state, self._game.state_words)
