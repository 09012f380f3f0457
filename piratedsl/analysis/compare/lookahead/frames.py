"""The memory of a native search, and the small steps that are taken in it."""

from collections.abc import Iterator
from contextlib import contextmanager

from piratedsl.analysis.compare.lookahead.horizon import Fact, Horizon
from piratedsl.analysis.compare.lookahead.leaves import least
from piratedsl.analysis.compare.lookahead.records import Candidate, Search
from piratedsl.codegen.builder import Memory, Module, Operand, Word
from piratedsl.engine.compiler.program import COUNT, ROWS, output_words
from piratedsl.engine.state import Stop
from piratedsl.ir.game import WORK

NO_VALUE = -(1 << 62)
_WIDEST = 256  # moves looked at, of one decision
_ITEMS_SHIFT = 5  # 32 list items cost about as much as a move


class Frames:
    """Depth 0 holds the decision, and each later depth a move made from the one before."""

    def __init__(self, module: Module, horizon: Horizon) -> None:
        self._module, self._game, self._stop = module, horizon.game, horizon.stop

    def _leaf(self, search: Memory, depth: Operand, stop: Word) -> Word:
        function, state = search.function, self._state(search, depth)
        value = function.cell(NO_VALUE)
        with function.when(stop.equals(Stop.OVER)):
            value.value = function.call("final_worth", search, state, self._output(search, depth))
        with function.when(stop.equals(Stop.DECISION) & state[0].equals(self._stop)):
            value.value = function.call("worth", search, state)
        return value.value

    def _try(self, search: Memory, depth: Word, move: Memory) -> Word:
        child = self._state(search, depth + 1)
        child.copy_from(self._state(search, depth), self._game.state_words)
        child.copy_from(move, self._game.move_words)
        return self._advance(search, depth + 1, rolls=0)

    def _advance(self, search: Memory, depth: Operand, rolls: int) -> Word:
        state, output = self._state(search, depth), self._output(search, depth)
        stop = search.function.call("advance", state, output, rolls)
        search[Search.WORK] += (state[self._game.state_words + WORK] >> _ITEMS_SHIFT) + 1
        with search.function.when(stop < 0, rarely=True):
            search[Search.FAILURE] = stop
        return stop

    @contextmanager
    def _each_move(self, search: Memory, depth: Word) -> Iterator[tuple[Word, Memory]]:
        output = self._output(search, depth)
        width = least(count := output[COUNT], _WIDEST)
        with search.function.counting(0, width) as number:
            index = search.function.cell(number)
            with search.function.when(count > _WIDEST, rarely=True):
                index.value = (number * (count - 1)).apply("udiv", _WIDEST - 1)
            yield index.value, output.at(index.value * self._game.move_words + ROWS)

    @contextmanager
    def _each_alive(self, search: Memory) -> Iterator[Memory]:
        with search.function.counting(0, search[Search.CANDIDATE_COUNT]) as number:
            candidate = self._candidate(search, number)
            with search.function.when(candidate[Candidate.MOVE] >= 0):
                yield candidate

    def _is_mine(self, search: Memory, depth: Operand) -> Word:
        actor = self._state(search, depth)[self._game.slots[self._game.actor]]
        return actor.equals(search[Search.SEAT])

    def _candidate(self, search: Memory, number: Word) -> Memory:
        words = len(Candidate) + self._game.state_words
        return search[Search.CANDIDATES].memory().at(number * words)

    def _state(self, search: Memory, depth: Operand) -> Memory:
        return search[Search.STATES].memory().at(depth * self._game.state_words)

    def _output(self, search: Memory, depth: Operand) -> Memory:
        return search[Search.OUTPUTS].memory().at(depth * output_words(self._game))

    def _fact(self, search: Memory, block: Word, fact: Fact) -> Word:
        return search[Search.FACTS].memory()[block * len(Fact) + fact]
