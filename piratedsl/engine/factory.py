"""Picks an engine for a game."""

import warnings
from functools import lru_cache

from piratedsl.engine.base import Engine
from piratedsl.engine.bounded_interpreter import BoundedInterpreter
from piratedsl.engine.interpreter import Interpreter, Listener
from piratedsl.errors import InputError
from piratedsl.ir.game import Game


def make_engine(game: Game, kind: str = "native") -> Engine:
    return _engine(game, kind)  # the cache would tell a default from the same value given


def make_interpreter(game: Game, listener: Listener | None = None) -> Interpreter:
    return BoundedInterpreter(game, listener, _native_if_it_loads)


def _native_if_it_loads(game: Game) -> Engine | None:
    engine = make_engine(game)
    return None if isinstance(engine, Interpreter) else engine


@lru_cache(maxsize=16)
def _engine(game: Game, kind: str) -> Engine:
    if kind == "interpreter":
        return make_interpreter(game)
    if kind != "native":
        raise InputError(f"unknown engine {kind!r}; choose 'native' or 'interpreter'")
    try:
        from piratedsl.engine.native.engine import NativeEngine

        return NativeEngine(game)
    except (ImportError, OSError) as failure:
        reason = str(failure).partition("\n")[0]
        message = f"the native engine cannot load ({reason}); using the far slower interpreter"
        warnings.warn(message, stacklevel=1)
        return Interpreter(game)
