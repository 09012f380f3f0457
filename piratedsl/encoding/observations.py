"""What a seat sees, as a row of numbers. Every environment's observations come from here.

A row holds only readings of the view's probes, so it can show nothing that a view does not.
"""

import warnings
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from piratedsl.codegen.builder import Memory, Module, Word
from piratedsl.diagnostics import GameError
from piratedsl.encoding.values import face_counts, seats_on
from piratedsl.engine.compiler.expressions import Expressions
from piratedsl.engine.compiler.program import DIGEST, ROWS, has_rows
from piratedsl.engine.view import View
from piratedsl.ir.code import DICE, PLAYER, Expr, Local, Type
from piratedsl.ir.game import Game, Probe, to_python


@frozen
class _Reading:
    """One name of a view, as the player `offset` seats on sees it."""

    name: str
    type: Type
    offset: int
    keys: tuple[object, ...] | None  # of a table
    room: int  # of a pile


@frozen
class Observations:
    readings: tuple[_Reading, ...]
    _seats: int
    _top_face: int
    _warned: set[str] = field(factory=set, init=False, eq=False)

    @classmethod
    def of(cls, game: Game) -> Self:
        game.refuse_secrets("the learning environment")
        readings = (
            _Reading(probe.name, probe.type, offset, _keys(probe), probe.room)
            for offset in range(game.seats)
            for probe in game.probes.values()
            if _has_fixed_size(probe) and (offset == 0 or probe.has_subject)
        )
        return cls(tuple(readings), game.seats, game.top_face)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for reading in self.readings for name in self._names(reading))

    def encode(self, view: View) -> NDArray[np.float32]:
        views, seat = (view, *view.others), view.seat
        numbers: list[int] = []
        for reading in self.readings:
            try:
                value = getattr(views[reading.offset], reading.name)
            except GameError as failure:
                self.warn(reading.name, failure)
                numbers += (0 for _ in self._names(reading))
                continue
            if reading.room:
                items = [n for item in value[::-1] for n in self._numbers(reading.type, item, seat)]
                numbers += (len(value), *items, *[0] * (reading.room - len(items)))
                continue
            for item in (value,) if reading.keys is None else value.values():
                numbers += self._numbers(reading.type, item, seat)
        return np.array(numbers, np.float32)

    def write(self, module: Module, game: Game) -> None:
        """`encode` as native code: observation(state, output, row, failures, seat).

        A reading that has no value leaves its site in its place among the `failures`.
        """
        function, (state, output, row, failures), (seat,) = module.function("observation", 4, 1)
        first = 0
        for number, reading in enumerate(self.readings):
            probe, size = game.probes[reading.name], len([*self._names(reading)])
            subject = (seat + reading.offset).apply("urem", game.seats)
            which, done = [*game.probes].index(reading.name), function.label()
            with function.when(site := function.call("observe", state, output, which, subject, 0)):
                failures[number] = site
                with function.counting(first, first + size) as column:
                    row[column] = 0
                function.jump(done)
            items = output.at(ROWS if has_rows(game, probe) else DIGEST)
            _write_items(game, probe, items, row.at(first), seat)
            function.start(done)
            first += size
        function.give(0)

    def warn(self, name: str, failure: GameError) -> None:
        """Every term is read, wanted or not, so one without a value does not stop the game."""
        if name not in self._warned:
            self._warned.add(name)
            said = f"{failure}\nObservations hold 0 for '{name}' wherever it has no value."
            warnings.warn(said, stacklevel=1)

    def _numbers(self, type: Type, value: Any, seat: int) -> list[int]:
        if (dice_set := type.dice_set) and type == DICE:
            places = [dice_set.place_of(die) for die in value]
            return [places.count(place) for place in range(1, self._top_face + 1)]
        if dice_set:
            return [dice_set.place_of(value) or 0]
        if type == DICE:
            return [value.count(face) for face in range(1, self._top_face + 1)]
        if type == PLAYER:
            return [-1 if value is None else (value - seat) % self._seats]
        return [type.words.index(value) if type.words else value]

    def _names(self, reading: _Reading) -> Iterator[str]:
        name = f"others[{reading.offset - 1}].{reading.name}" if reading.offset else reading.name
        if reading.room:
            yield from (f"len({name})", *(f"{name}[-{n + 1}]" for n in range(reading.room)))
            return
        dice_set = reading.type.dice_set
        faces = dice_set.dice if dice_set else range(1, self._top_face + 1)
        for entry in (name,) if reading.keys is None else (f"{name}[{k}]" for k in reading.keys):
            if reading.type == DICE:
                yield from (f"{entry}.count({face})" for face in faces)
            else:
                yield entry


def _write_items(game: Game, probe: Probe, items: Memory, row: Memory, seat: Word) -> None:
    function, width, item, viewer = row.function, game.width(probe.type), Local(), Local()
    numbers: list[Expr] = [seats_on(game, item, viewer) if probe.type == PLAYER else item]
    if probe.type == DICE:
        numbers = face_counts(game, item)
    code = Expressions(function, game, items, {}, function.cell(0))
    with function.counting(0, probe.keys.count if probe.keys else 1) as index:
        bound = {item: [items[index * width + word] for word in range(width)], viewer: [seat]}
        for column, number in enumerate(numbers):
            row[index * len(numbers) + column] = code.word(number, bound)


def _has_fixed_size(probe: Probe) -> bool:
    return not probe.arguments and (not probe.is_list or probe.keys is not None or probe.room > 0)


def _keys(probe: Probe) -> tuple[object, ...] | None:
    if (keys := probe.keys) is None:
        return None
    return tuple(to_python(keys.type, keys.low + index) for index in range(keys.count))
