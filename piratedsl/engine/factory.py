"""Where the rest of the package gets an engine for a game."""

from typing import TYPE_CHECKING

from piratedsl.engine.backends import engine_for
from piratedsl.engine.base import Engine
from piratedsl.engine.position import fork
from piratedsl.ir.game import Game

if TYPE_CHECKING:
    from piratedsl.engine.native.engine import NativeEngine


def make_engine(game: Game, kind: str = "native") -> Engine:
    return engine_for(game, kind, fork)


def native_engine(game: Game) -> "NativeEngine":
    """For callers that cannot do with the interpreter."""
    from piratedsl.engine.native.engine import NativeEngine  # the others work without LLVM

    engine = make_engine(game)
    assert isinstance(engine, NativeEngine)
    return engine
