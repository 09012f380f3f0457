"""Finds the coarsest way to cut a game that serves both its rules and the bots that play it."""

from collections.abc import Callable
from typing import TypeVar

from piratedsl.errors import InputError
from piratedsl.ir.code import Variable
from piratedsl.ir.game import Game
from piratedsl.solver.bot_queries import Unwatched
from piratedsl.solver.secrets.graph import TailsUnfitError
from piratedsl.solver.secrets.machine_code import GameCode
from piratedsl.solver.secrets.outline import Outline

T = TypeVar("T")


def with_code(game: Game, work: Callable[[GameCode], T]) -> T:
    """What must be told apart shows only during the work, which then starts again."""
    if game.seats != 2:
        raise InputError(
            f"{game.name} has secrets, so it can be solved only for two at a table, "
            f"not for {game.seats}.\nSimulate it with `pirate-sim tourney`, or try --players 2."
        )
    watched, has_tails = frozenset[Variable](), True
    while True:
        try:
            return work(GameCode(Outline(game, watched, has_tails)))
        except TailsUnfitError:
            has_tails = False
        except Unwatched as missed:
            watched |= missed.variables
