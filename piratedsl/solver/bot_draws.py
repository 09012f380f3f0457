"""A stand-in for `view.rng` that goes every way, so that a bot's exact chances can be found."""

import math
import random
from fractions import Fraction
from typing import Any, NoReturn

from attrs import define, evolve, frozen


class InexactBot(BaseException):
    """A bot did what cannot be followed exactly."""


class EveryWay(random.Random):
    """Over repeated calls of a bot, its draws run through all their values like an odometer.

    With `reals`, `random()` is followed too. Its chances are no fractions that fit in a word.
    """

    def __init__(self, reals: bool) -> None:
        super().__init__(0)
        self._has_reals = reals
        self.reset()

    def reset(self) -> None:
        self.wheels: list[list[int]] = []  # each a value and its bound
        self._rewind()

    def _rewind(self) -> None:
        self._drawn, self._ways, self._intervals = 0, 1, list[_Interval]()

    def next_wheel(self, bound: int) -> int:
        if self._drawn == len(self.wheels):
            self.wheels.append([0, bound])
        self._drawn += 1
        return self.wheels[self._drawn - 1][0]

    def _randbelow(self, bound: int) -> int:
        self._ways *= bound
        return self.next_wheel(bound)

    def random(self) -> Any:
        if not self._has_reals:
            raise InexactBot("draws a real number from view.rng (choice and randrange would do)")
        self._intervals.append(interval := _Interval(self))
        return _Real(interval)

    def getrandbits(self, count: int, /) -> int:
        return self._randbelow(1 << count)

    def chance(self) -> tuple[int, int]:
        """Of the way that the draws have just gone, as a numerator and a denominator."""
        width = math.prod(Fraction(each.high - each.low) for each in self._intervals)
        return width.numerator, width.denominator * self._ways

    def turn_on(self) -> bool:
        self._rewind()
        while self.wheels and self.wheels[-1][0] + 1 == self.wheels[-1][1]:
            self.wheels.pop()
        if self.wheels:
            self.wheels[-1][0] += 1
        return bool(self.wheels)


@define
class _Interval:
    """Where a real draw is known to lie. Each comparison that could go either way narrows it."""

    draws: EveryWay
    low: float = 0.0
    high: float = 1.0

    def is_below(self, bound: float) -> bool:
        if self.low < bound < self.high:
            if self.draws.next_wheel(2):
                self.low = bound
            else:
                self.high = bound
        return self.high <= bound


def _refuse(*_operands: object) -> NoReturn:
    raise InexactBot("does more with a real number from view.rng than to scale and compare it")


@frozen(eq=False)
class _Real:
    """A draw times `scale` plus `shift`: enough for `random() < p`, `uniform` and `choices`."""

    interval: _Interval
    scale: float = 1.0
    shift: float = 0.0

    def __lt__(self, other: float) -> bool:
        return self.interval.is_below((float(other) - self.shift) / self.scale) == (self.scale > 0)

    def __gt__(self, other: float) -> bool:
        return not self < other

    def __add__(self, other: float) -> "_Real":
        return evolve(self, shift=self.shift + float(other))

    def __mul__(self, other: float) -> "_Real | float":
        times = float(other)
        return _Real(self.interval, self.scale * times, self.shift * times) if times else 0.0

    def __neg__(self) -> "_Real":
        return _Real(self.interval, -self.scale, -self.shift)

    def __sub__(self, other: float) -> "_Real":
        return self + -other

    def __rsub__(self, other: float) -> "_Real":
        return -self + other

    def __truediv__(self, other: float) -> "_Real | float":
        return self * (1 / other)

    def __floor__(self) -> int:
        whole = math.floor(min(self.shift, self.shift + self.scale))
        while self > whole + 1:
            whole += 1
        return whole

    def __int__(self) -> int:
        return math.floor(self) + (self < 0)

    __le__, __ge__, __radd__, __rmul__ = __lt__, __gt__, __add__, __mul__
    __float__ = __abs__ = __round__ = __pow__ = __rpow__ = __rtruediv__ = __mod__ = _refuse
    __floordiv__ = __format__ = _refuse
