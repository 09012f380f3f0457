"""A view as a vector of numbers."""

import warnings
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from piratedsl.diagnostics import GameError
from piratedsl.engine.view import View
from piratedsl.ir.code import DICE, PLAYER, Type
from piratedsl.ir.game import Game, Probe, to_python


@frozen
class _Reading:
    """One name of a view, as the player `offset` seats on sees it."""

    name: str
    type: Type
    offset: int
    keys: tuple[object, ...] | None  # of a table


@frozen
class Features:
    _readings: tuple[_Reading, ...]
    _seats: int
    _top_face: int
    _warned: set[str] = field(factory=set, init=False, eq=False)

    @classmethod
    def of(cls, game: Game) -> Self:
        readings = (
            _Reading(probe.name, probe.type, offset, _keys(probe))
            for offset in range(game.seats)
            for probe in game.probes.values()
            if _has_fixed_size(probe) and (offset == 0 or probe.has_subject)
        )
        return cls(tuple(readings), game.seats, game.top_face)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for reading in self._readings for name in self._names(reading))

    def encode(self, view: View) -> NDArray[np.float32]:
        views, seat = (view, *view.others), view.seat
        numbers: list[int] = []
        for reading in self._readings:
            try:
                value = getattr(views[reading.offset], reading.name)
            except GameError as failure:
                self._warn(reading.name, failure)
                numbers += (0 for _ in self._names(reading))
                continue
            for item in (value,) if reading.keys is None else value.values():
                numbers += self._numbers(reading.type, item, seat)
        return np.array(numbers, np.float32)

    def _warn(self, name: str, failure: GameError) -> None:
        """Every term is read, wanted or not, so one without a value does not stop the game."""
        if name not in self._warned:
            self._warned.add(name)
            said = f"{failure}\nObservations hold 0 for '{name}' wherever it has no value."
            warnings.warn(said, stacklevel=1)

    def _numbers(self, type: Type, value: Any, seat: int) -> list[int]:
        if type == DICE:
            return [value.count(face) for face in range(1, self._top_face + 1)]
        if type == PLAYER:
            return [-1 if value is None else (value - seat) % self._seats]
        return [type.words.index(value) if type.words else value]

    def _names(self, reading: _Reading) -> Iterator[str]:
        name = f"others[{reading.offset - 1}].{reading.name}" if reading.offset else reading.name
        for entry in (name,) if reading.keys is None else (f"{name}[{k}]" for k in reading.keys):
            if reading.type == DICE:
                yield from (f"{entry}.count({face})" for face in range(1, self._top_face + 1))
            else:
                yield entry


def _has_fixed_size(probe: Probe) -> bool:
    return not probe.arguments and (not probe.is_list or probe.keys is not None)


def _keys(probe: Probe) -> tuple[object, ...] | None:
    if (keys := probe.keys) is None:
        return None
    return tuple(to_python(keys.type, keys.low + index) for index in range(keys.count))
