"""A decision as a row of numbers: a seat's observation, and who has chosen what this round."""

import threading
from collections.abc import Callable
from enum import auto
from functools import lru_cache

import numpy as np

from piratedsl.codegen.builder import Module
from piratedsl.codegen.jit import Compiled
from piratedsl.codegen.structs import Fields, Struct, Words
from piratedsl.encoding.numbering_code import NO_NUMBER, move_table, write_numbers
from piratedsl.encoding.observations import Observations
from piratedsl.engine.compiler import program
from piratedsl.engine.compiler.expressions import Sites
from piratedsl.engine.compiler.mask_code import as_seen_by, write_mask
from piratedsl.engine.compiler.program import COUNT, ROWS
from piratedsl.expert.features import Integers
from piratedsl.expert.secrets.actions import action_traits, policy_numbering
from piratedsl.ir.code import Decide
from piratedsl.ir.game import Game
from piratedsl.ir.secrets import Entry


class _Data(Fields):
    MOVE_TABLE = auto()
    TRAITS = auto()
    OUTPUT = auto()
    FAILURES = auto()


class DecisionInputs:
    """For the thread that made it."""

    def __init__(self, game: Game) -> None:
        observations, self.numbering = Observations.of(game), policy_numbering(game)
        traits, self.traits = action_traits(self.numbering)
        chosen = (
            f"{when} {trait}@{offset}"
            for offset in range(game.seats)
            for when in ("ever", "last")
            for trait in traits
        )
        self.names = (*observations.names, *chosen)
        compiled = Compiled(_write(game, observations, len(traits)).text())
        self._seen, self._whole = (compiled.function(name, 5) for name in ("seen", "whole"))
        self._data = Struct(
            _Data,
            MOVE_TABLE=move_table(game, self.numbering),
            TRAITS=self.traits.astype(np.int64),
            OUTPUT=Words(program.output_words(game)),
            FAILURES=Words(len(observations.readings)),
        )

    def seen(self, states: Integers) -> Integers:
        """For each state, what the seat that decides can see."""
        return self._rows(self._seen, states)

    def whole(self, states: Integers) -> Integers:
        """The same with nothing masked. Only the critic of training may be given these."""
        return self._rows(self._whole, states)

    def _rows(self, function: Callable[..., int], states: Integers) -> Integers:
        rows, stride = np.zeros((len(states), len(self.names)), np.int64), states.strides[0] // 8
        function(self._data.address, states.ctypes.data, rows.ctypes.data, len(states), stride)
        return rows


def decision_inputs(game: Game) -> DecisionInputs:
    return _decision_inputs(game, threading.get_ident())


@lru_cache(maxsize=8)
def _decision_inputs(game: Game, _thread: int) -> DecisionInputs:
    return DecisionInputs(game)


def _write(game: Game, observations: Observations, traits: int) -> Module:
    """seen(data, states, rows, count, stride), and whole(...) likewise."""
    module, sites, observed = Module(), Sites(), len(observations.names)
    program.write_observe(module, game, sites)
    write_mask(module, game)
    observations.write(module, game, sites)
    write_numbers(module, game)
    _write_choices(module, game, traits)
    for name in ("seen", "whole"):
        function, (data, states, rows), (count, stride) = module.function(name, 3, 2)
        with function.counting(0, count) as number:
            state = states.at(number * stride)
            row = rows.at(number * (observed + 2 * game.seats * traits))
            seat = state[game.slots[game.actor]]
            if name == "seen":
                state = as_seen_by(game, state, seat)
            output, failures = data[_Data.OUTPUT].memory(), data[_Data.FAILURES].memory()
            function.call("observation", state, output, row, failures, seat)
            function.call("choices", data, state, row.at(observed), seat)
        function.give(0)
    return module


def _write_choices(module: Module, game: Game, traits: int) -> None:
    """choices(data, state, row, seat) marks the traits of each seat's choices, and of its last."""
    assert game.secrets
    function, (data, state, row), (seat,) = module.function("choices", 3, 1)
    history, slots = game.secrets.history, game.slots
    is_decision = function.table(
        "is_decision", [int(isinstance(b.exit, Decide)) for b in game.program]
    )
    moves, number = function.array(ROWS + game.move_words), function.array(1)
    moves[COUNT], length = 1, state[slots[history.length]]
    end = (length < history.room).pick(length, history.room)
    with function.counting(state[slots[history.round_start]], end) as event:
        entry, skip = state.at(event * history.width + slots[history.entries]), function.label()
        function.jump_if(entry[Entry.SOURCE] < 0, skip)
        function.jump_if(is_decision[entry[Entry.SOURCE]].equals(0), skip)
        function.jump_if(entry[Entry.HIDDEN_FROM] & state[slots[game.secrets.viewer]], skip)
        moves.at(ROWS).copy_from(entry.at(Entry.MOVE), game.move_words)
        function.call("numbers", data[_Data.MOVE_TABLE].memory(), moves, number, entry[Entry.SEAT])
        function.jump_if(number[0].equals(NO_NUMBER), skip)
        offset = (entry[Entry.SEAT] + game.seats - seat).apply("urem", game.seats)
        marks, own = (
            row.at(offset * (2 * traits)),
            data[_Data.TRAITS].memory().at(number[0] * traits),
        )
        with function.counting(0, traits) as trait:
            marks[trait] |= own[trait]
            marks[trait + traits] = own[trait]
        function.start(skip)
    function.give(0)
