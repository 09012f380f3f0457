"""Trains a value network by generations of self-play.

Workers play one generation while this process learns from the last. All amounts are counted in
work and never by the clock, so a seed gives the same network with any number of workers.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from attrs import evolve
from threadpoolctl import threadpool_limits

from piratedsl.expert.features import Features
from piratedsl.expert.network import Network, Trainer
from piratedsl.expert.self_play import Experience, Session

SESSIONS = 8  # in a generation
_GENERATIONS, _WORK, _STEPS = 64, 80 * 10**9, 20_000  # at effort 1
_FEWEST_GENERATIONS = 12
_BATCH, _REMEMBERED = 256, 4  # positions in a step, and generations that they are drawn from
_FIRST_RATE, _LAST_RATE = 3e-3, 1e-4
_TRACE = 0.7
_ENOUGH_REPEATS = 10  # of the average position, among those remembered
_FRESH_STARTS = (0, 2, 5)  # generations after which the features are fitted to the better play

Play = Callable[[Sequence[Session]], list[Experience]]


def generations(effort: float) -> int:
    return max(round(_GENERATIONS * math.sqrt(effort)), _FEWEST_GENERATIONS)


def train_network(
    names: tuple[str, ...],
    seats: int,
    effort: float,
    seed: int,
    play: Play,
    progress: Callable[[], object],
) -> tuple[Network, int]:
    """The network, and the number of games that it learnt from."""
    count, rng = generations(effort), np.random.default_rng([abs(seed), seed < 0])
    work, steps = round(_WORK * effort / count / SESSIONS), math.ceil(_STEPS * effort / count)
    nothing = np.zeros((1, len(names)), np.int64), np.zeros((1, seats), np.float32)
    trainer = Trainer(_new_network(names, *nothing, rng))
    memory = deque[Experience](maxlen=_REMEMBERED * SESSIONS)

    def sessions(generation: int) -> list[Session]:
        network = evolve(trainer.network, weights=trainer.network.weights.copy())
        resumes = [None] * SESSIONS + [past.resume for past in memory]
        is_early = generation < 2
        trace = 1.0 if is_early else _TRACE
        return [
            Session(network, (seed, generation, number), work, trace, is_early, resume)
            for number, resume in enumerate(resumes[-SESSIONS:])
        ]

    games = 0
    with threadpool_limits(1), ThreadPoolExecutor(1) as background:
        playing = background.submit(play, sessions(0))
        for generation in range(count):
            memory.extend(latest := playing.result())
            games += sum(experience.games for experience in latest)
            if generation + 1 < count:
                playing = background.submit(play, sessions(generation + 1))
            inputs = np.concatenate([experience.inputs for experience in memory])
            targets = np.concatenate([experience.targets for experience in memory])
            if len(inputs) and generation in _FRESH_STARTS:
                trainer = Trainer(_new_network(names, inputs, targets, rng))
            if len(inputs) and generation == _FRESH_STARTS[-1]:
                work = round(work * _share_needed(inputs))
            rate = _LAST_RATE + (_FIRST_RATE - _LAST_RATE) * (1 - generation / (count - 1))
            for _ in range(steps * bool(len(inputs))):
                batch = rng.integers(len(inputs), size=_BATCH)
                trainer.step(inputs[batch], targets[batch], rate)
            progress()
    return trainer.network, games


def _share_needed(inputs: np.ndarray) -> float:
    """A game with few positions needs less self-play than the effort allows."""
    repeats = len(inputs) / len(np.unique(inputs, axis=0))
    return min(max(_ENOUGH_REPEATS / repeats, 0.1), 1)


def _new_network(
    names: tuple[str, ...], inputs: np.ndarray, targets: np.ndarray, rng: np.random.Generator
) -> Network:
    features, seats = Features.fit(inputs[-50_000:]), targets.shape[1]
    weights = np.zeros(Network.size(len(features), seats), np.float32)
    scaling = (float(targets.mean()), float(targets.std()) or 1.0) if seats == 1 else ()
    network = Network(names, features, weights, seats, *scaling)
    network.randomise(rng)
    return network
