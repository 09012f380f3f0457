"""Many games of a policy against itself, which go on from one batch of decisions to the next."""

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from piratedsl.encoding.episodes import MOST_DECISIONS
from piratedsl.encoding.observations import Observations
from piratedsl.encoding.vector import VectorGames
from piratedsl.expert.features import Integers, Singles
from piratedsl.expert.secrets.inputs import decision_inputs
from piratedsl.expert.secrets.strategy import Legal
from piratedsl.ir.game import Game

GAMES = 256  # at once


@frozen(eq=False)
class Decisions:
    """Each array is by step, and then by game. `whole` and `seats` go one step further."""

    seen: Integers
    legal: Legal
    chosen: Integers
    chance: Singles  # that the chosen action had
    ended: Legal
    payoffs: Singles  # by seat, where the game ended
    whole: Integers
    seats: Integers


class SelfPlay:
    def __init__(self, game: Game, rng: np.random.Generator) -> None:
        self._inputs, self._rng, self.finished = decision_inputs(game), rng, 0
        nothing = Observations((), game.seats, game.top_face)
        self._games = VectorGames(game, nothing, self._inputs.numbering, GAMES, 1, MOST_DECISIONS)
        self._seats = self._games.reset(seed=int(rng.integers(2**62)))[1]["seat"]

    def play(self, policy: Callable[[Integers, Legal], Singles], steps: int) -> Decisions:
        games, states, rows = self._games, self._games._real_states(), []
        whole, seats = [self._inputs.whole(states)], [self._seats]
        for _ in range(steps):
            seen, legal = self._inputs.seen(states), games.action_masks()
            running = (chances := policy(seen, legal)).cumsum(axis=1)
            chosen = (running > running[:, -1:] * self._rng.random((GAMES, 1))).argmax(axis=1)
            _, payoffs, terminated, truncated, info = games.step(chosen)
            chance = chances[np.arange(GAMES), chosen]
            rows.append((seen, legal, chosen, chance, terminated | truncated, payoffs))
            whole.append(self._inputs.whole(states))
            seats.append(info["seat"])
            self.finished += int((terminated | truncated).sum())
        self._seats = seats[-1]
        arrays: list[NDArray[Any]] = [
            np.stack(each) for each in (*zip(*rows, strict=True), whole, seats)
        ]
        return Decisions(*arrays)
