"""The Python side of the search: its memory, its choices, and its practice games."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from piratedsl.analysis.compare.lookahead.horizon import Horizon
from piratedsl.analysis.compare.lookahead.leaves import write_leaves
from piratedsl.analysis.compare.lookahead.records import DEPTH, MOST_CANDIDATES, Candidate, Search
from piratedsl.analysis.compare.lookahead.search import SearchWriter
from piratedsl.codegen.builder import Module
from piratedsl.codegen.jit import Compiled
from piratedsl.codegen.structs import Words, address_of
from piratedsl.engine import dice_streams
from piratedsl.engine.actions import Action
from piratedsl.engine.compiler import dice_code as native_streams
from piratedsl.engine.compiler.expressions import Sites
from piratedsl.engine.compiler.program import COUNT, ROWS, output_words, write_advance
from piratedsl.engine.state import State, Stop, blank
from piratedsl.ir import limits
from piratedsl.ir.game import STEPS, Game

Integers = NDArray[np.int64]
PATIENCE = limits.STEPS // 20  # after so many steps it plays at random, to break a stand-off


@frozen
class Values:
    """What has been learnt: `terms[seat]` has a row for each `Term`."""

    terms: Integers
    tables: Integers


@frozen
class Practice:
    """The states at the starts of turns, game after game."""

    states: Integers
    lengths: Integers  # of each game, in states
    scores: Integers  # by game and seat, the values of the ranking
    work: int


class Lookahead:
    def __init__(self, game: Game) -> None:
        self.game, horizon, module = game, Horizon.of(game), Module()
        self._sites = Sites()
        write_advance(module, horizon.game, self._sites)
        write_leaves(module, game)
        SearchWriter(module, horizon).write()
        _write_practise(module, horizon)
        compiled = Compiled(module.text())
        self._choose, self._practise = (
            compiled.function("choose", 1),
            compiled.function("practise", 5),
        )
        self._record, self._facts = Words(len(Search)), horizon.facts()
        self._memory = {
            Search.STATES: Words(DEPTH * game.state_words),
            Search.OUTPUTS: Words(DEPTH * output_words(game)),
            Search.CANDIDATES: Words(MOST_CANDIDATES * (len(Candidate) + game.state_words)),
        }
        self._words, self._root = self._record.words, self._memory[Search.STATES].words
        self._words[Search.FACTS] = self._facts.ctypes.data
        for field, memory in self._memory.items():
            self._words[field] = memory.address

    def use(self, values: Values, breadth: int) -> None:
        self._values, words = values, self._words
        words[Search.TERMS], words[Search.TABLES] = (
            x.ctypes.data for x in (values.terms, values.tables)
        )
        words[Search.TERM_COUNT], words[Search.BREADTH] = values.terms.shape[1], breadth

    def choose(self, state: State, actions: Sequence[Action], salt: int) -> Action:
        """The state may have more words than this game's. Its dice are not looked at."""
        if state[STEPS] > PATIENCE:
            return actions[salt % len(actions)]
        known = self.game.state_words + STEPS
        self._root[:known] = memoryview(state)[:known]
        self._words[Search.SALT], self._words[Search.FAILURE] = salt, 0
        index = self._choose(self._record.address)
        self._check(self._words[Search.FAILURE])
        return actions[index]

    def practise(self, key: dice_streams.Key, rows: int, work: int, searching: bool) -> Practice:
        """Plays until it has so many states or games, or has done so much work."""
        game, words = self.game, self._words
        states, output = np.empty((rows, game.state_words), np.int64), Words(output_words(game))
        lengths, scores, used = list[int](), list[Integers](), 0
        words[Search.WORK] = words[Search.FAILURE] = 0
        words[Search.BREADTH] *= searching
        while max(used, len(lengths)) < rows and words[Search.WORK] < work:
            dice_streams.deal_into(state := blank(game.state_words), key, len(lengths))
            places = (address_of(state), output.address, states[used:].ctypes.data)
            lengths.append(self._practise(self._record.address, *places, rows - used))
            self._check(words[Search.FAILURE])
            scores.append(np.array(output.words[ROWS:][: game.seats * len(game.lowest_first)]))
            used += lengths[-1]
        by_seat = np.reshape(scores, (len(scores), game.seats, -1))
        return Practice(states[:used], np.array(lengths), by_seat, words[Search.WORK])

    def _check(self, failure: int) -> None:
        if failure:
            raise next(site for site, number in self._sites.items() if number == failure).error()


@lru_cache(maxsize=4)
def lookahead_for(game: Game) -> Lookahead:
    return Lookahead(game)


def _write_practise(module: Module, horizon: Horizon) -> None:
    """practise(search, state, output, rows, room): plays a game, and gives the rows it filled."""
    game = horizon.game
    function, (search, state, output, rows), (room,) = module.function("practise", 4, 1)
    tail, filled = state.at(game.state_words), function.cell(0)
    function.start(onward := function.label())
    stop = function.call("advance", state, output, 1)
    search[Search.WORK] += 1
    search[Search.FAILURE] = (stop < 0).pick(stop, search[Search.FAILURE])
    with function.when(stop.equals(Stop.OVER) | search[Search.FAILURE]):
        function.give(filled.value)
    with function.when(state[0].equals(horizon.stop)):
        with function.when(filled.value < room):
            rows.at(filled.value * game.state_words).copy_from(state, game.state_words)
            filled.value += 1
        state[0] = horizon.stop + 1
        function.jump(onward)
    search[Search.SALT] = luck = native_streams.random_word(tail)
    index = function.cell(luck.high_product(output[COUNT]))
    with function.when((search[Search.BREADTH] > 0) & (tail[STEPS] <= PATIENCE)):
        search[Search.STATES].memory().copy_from(state, game.state_words + STEPS)
        index.value = function.call("choose", search)
    state.copy_from(output.at(index.value * game.move_words + ROWS), game.move_words)
    function.jump(onward)
