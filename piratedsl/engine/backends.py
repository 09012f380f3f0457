"""Builds and caches the engines, and falls back to the interpreter if LLVM cannot load."""

import warnings
from functools import lru_cache, partial

from piratedsl.engine.base import Engine
from piratedsl.engine.bounded_interpreter import BoundedInterpreter
from piratedsl.engine.interpreter import Interpreter, Listener
from piratedsl.engine.stepper import Fork
from piratedsl.errors import InputError
from piratedsl.ir.game import Game


def interpreter_for(game: Game, fork: Fork, listener: Listener | None = None) -> Interpreter:
    return BoundedInterpreter(game, fork, listener, partial(engine_for, game, "native", fork))


@lru_cache(maxsize=16)
def engine_for(game: Game, kind: str, fork: Fork) -> Engine:
    if kind == "interpreter":
        return interpreter_for(game, fork)
    if kind != "native":
        raise InputError(f"unknown engine {kind!r}; choose 'native' or 'interpreter'")
    try:
        from piratedsl.engine.native.engine import NativeEngine

        return NativeEngine(game, fork)
    except (ImportError, OSError) as failure:
        reason = str(failure).partition("\n")[0]
        message = f"the native engine cannot load ({reason}); using the far slower interpreter"
        warnings.warn(message, stacklevel=1)
        return Interpreter(game, fork)
