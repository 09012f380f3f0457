"""Compiles the solver's loops, once."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piratedsl.analysis.native.bulk import write_bulk
from piratedsl.analysis.native.components import write_components
from piratedsl.analysis.native.expand import write_expand
from piratedsl.analysis.native.passes import write_passes
from piratedsl.analysis.native.records import Record
from piratedsl.analysis.native.store import write_store
from piratedsl.engine.native.ir import Module
from piratedsl.engine.native.jit import Compiled
from piratedsl.errors import PirateError


@cache
def _loops() -> Compiled:
    module = Module()
    for write in (write_store, write_expand, write_components, write_passes, write_bulk):
        write(module)
    return compiled(module.text())


def compiled(source: str) -> Compiled:
    try:
        return Compiled(source)
    except OSError as failure:
        raise PirateError(f"the solver needs native code, which cannot load: {failure}") from None


@cache
def kernel(name: str, arguments: int) -> Callable[..., int]:
    """A function that takes addresses, for calls that are made very often."""
    return _loops().function(name, arguments)


def run(name: str, *arguments: "int | Record | NDArray[Any]") -> int:
    return kernel(name, len(arguments))(*map(_as_word, arguments))


def _as_word(argument: "int | Record | NDArray[Any]") -> int:
    if isinstance(argument, np.ndarray):
        assert argument.flags.c_contiguous
        return argument.ctypes.data
    return argument.address if isinstance(argument, Record) else argument
