"""More kinds of value for the IR writer: narrow integers, floating point and indirect calls."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from piratedsl.codegen.builder import Function, Memory, Operand, Word, word_text

RealOperand: TypeAlias = "Real | float"


def bits_of(value: float) -> int:
    return int(struct.unpack("q", struct.pack("d", value))[0])


def _text(operand: RealOperand) -> str:
    return operand.name if isinstance(operand, Real) else f"0x{bits_of(operand) % 2**64:016X}"


def _operator(instruction: str) -> Callable[["Real", RealOperand], "Real"]:
    return lambda x, other: Real(x.function, f"{instruction} double {x.name}, {_text(other)}")


def _comparison(test: str) -> Callable[["Real", RealOperand], Word]:
    return lambda x, other: x.function.truth(f"fcmp {test} double {x.name}, {_text(other)}")


class Real:
    """A floating-point value."""

    __add__, __sub__, __mul__ = _operator("fadd"), _operator("fsub"), _operator("fmul")
    __truediv__ = _operator("fdiv")
    __lt__, __gt__ = _comparison("olt"), _comparison("ogt")

    def __init__(self, function: Function, instruction: str) -> None:
        self.function, self.name = function, function.assign(instruction)

    def __abs__(self) -> "Real":
        self.function.module.declare("double @llvm.fabs.f64(double)")
        return Real(self.function, f"call double @llvm.fabs.f64(double {self.name})")

    def root(self) -> "Real":
        self.function.module.declare("double @llvm.sqrt.f64(double)")
        return Real(self.function, f"call double @llvm.sqrt.f64(double {self.name})")


def real(word: Word) -> Real:
    return Real(word.function, f"sitofp i64 {word.name} to double")


def pick(condition: Word, then: RealOperand, otherwise: RealOperand) -> Real:
    choices = f"double {_text(then)}, double {_text(otherwise)}"
    return Real(condition.function, f"select i1 {condition.as_bit()}, {choices}")


class Reals:
    """An array of doubles."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def __getitem__(self, index: Operand) -> Real:
        return Real(self._memory.function, f"load double, ptr {self._memory.at(index).name}")

    def __setitem__(self, index: Operand, value: RealOperand) -> None:
        place = self._memory.at(index).name
        self._memory.function.emit(f"store double {_text(value)}, ptr {place}")


class RealCell:
    def __init__(self, function: Function, initial: RealOperand) -> None:
        self._place = Reals(function.array(1))
        self.value = initial

    @property
    def value(self) -> Real:
        return self._place[0]

    @value.setter
    def value(self, value: RealOperand) -> None:
        self._place[0] = value


class Narrow:
    """An array of signed 32-bit integers, or of unsigned bytes."""

    def __init__(self, memory: Memory, unit: str = "i32") -> None:
        self._memory, self._unit, self._function = memory, unit, memory.function

    def __getitem__(self, index: Operand) -> Word:
        unit = self._unit
        loaded = self._function.assign(f"load {unit}, ptr {self._memory.at(index, unit).name}")
        return self._function.word(f"{'zext' if unit == 'i8' else 'sext'} {unit} {loaded} to i64")

    def __setitem__(self, index: Operand, value: Operand) -> None:
        function, unit = self._function, self._unit
        narrowed = function.assign(f"trunc i64 {word_text(value)} to {unit}")
        function.emit(f"store {unit} {narrowed}, ptr {self._memory.at(index, unit).name}")


def load_unaligned(memory: Memory, byte: Word) -> Word:
    return memory.function.word(f"load i64, ptr {memory.at(byte, 'i8').name}, align 1")


def store_unaligned(memory: Memory, byte: Word, value: Operand) -> None:
    memory.function.emit(f"store i64 {word_text(value)}, ptr {memory.at(byte, 'i8').name}, align 1")


def copy_words(target: Memory, source: Memory, count: Word) -> None:
    with target.function.counting(0, count) as word:
        target[word] = source[word]


@contextmanager
def forever(function: Function) -> Iterator[str]:
    """A loop that is left by a return. It yields the label of its top."""
    function.start(top := function.label())
    yield top
    function.jump(top)


def give_if(condition: Word, value: Operand) -> None:
    with condition.function.when(condition):
        condition.function.give(value)
