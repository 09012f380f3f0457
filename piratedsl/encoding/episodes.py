"""What all the environments share: how an episode is dealt, and what its end pays."""

import warnings
from random import Random
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from piratedsl.engine.position import Position
from piratedsl.errors import InputError
from piratedsl.ir import ranking
from piratedsl.ir.game import Game
from piratedsl.language.rules import Rules

REDEALS = 1000
MOST_DECISIONS = 10_000


def deal(rules: Rules, players: int | None, table: int, seeds: Random) -> Position:
    """An episode cannot be over when it starts, so a game with no choice is dealt again."""
    for _ in range(REDEALS):
        position = Position(rules, players, seed=seeds.getrandbits(64), table=table)
        if not position.over:
            return position
    raise no_choice(rules.name)


def no_choice(name: str, whom: str = "no player a") -> InputError:
    return InputError(f"{name} gave {whom} choice in {REDEALS:,} games")


def payoffs(game: Game, places: ArrayLike, results: ArrayLike) -> NDArray[Any]:
    """By seat, for one game or a row each: the share of the win or, alone, the result."""
    if game.solo:
        return np.multiply(results, -1.0 if game.lower_is_better else 1.0)
    return ranking.shares(np.equal(places, 0), game.teams)


def stand_off_payoff(game: Game) -> float:
    """What each seat gets from a game that is cut short."""
    return 0.0 if game.solo else 1 / len(game.teams)


def positive(name: str, value: object) -> int:
    if not isinstance(value, int | np.integer) or not 1 <= value < 2**31:
        raise InputError(f"{name} must be a whole number from 1 to {2**31 - 1:,}, not {value!r}")
    return int(value)


def warn_of_unnumbered(name: str) -> None:
    said = f"{name} has more legal actions than spare numbers, so masks leave some out."
    warnings.warn(f"{said} Bound the action's arguments, as in '1..min(gold, 50)'.", stacklevel=1)
