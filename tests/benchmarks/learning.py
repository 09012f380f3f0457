"""Steps a second of the environments, on two-player Buccaneer Bones with random legal actions."""

import time

import numpy as np

from piratedsl import make_env, make_gym_env, make_vector_env
from tests.benchmarks.measure import one_core, ratio, report, typical

RULES = "buccaneer-bones"
RNG = np.random.default_rng(1)


def speed_of_steps(choose, step, calls, games=1):
    """Only the environment is timed, and not the choice of actions."""

    def speed():
        spent = 0.0
        for _ in range(calls):
            action, started = choose(), time.thread_time()
            step(action)
            spent += time.thread_time() - started
        return calls * games / spent

    return speed


def pettingzoo():
    env = make_env(RULES)
    env.reset(seed=1)
    last = [env.last()]

    def step(action):
        env.step(action)
        if env.terminations[env.agent_selection]:
            env.reset()
        last[0] = env.last()

    return speed_of_steps(lambda: RNG.choice(np.flatnonzero(last[0][0]["action_mask"])), step, 1000)


def single_agent():
    env = make_gym_env(RULES, "navigator")
    env.reset(seed=1)

    def step(action):
        if any(env.step(action)[2:4]):
            env.reset()

    return speed_of_steps(lambda: RNG.choice(np.flatnonzero(env.action_masks())), step, 500)


def vector(count):
    env = make_vector_env(RULES, count)
    env.reset(seed=1)

    def choose():
        games, actions = np.nonzero(env.action_masks())
        legal = np.bincount(games)
        return actions[legal.cumsum() - 1 - RNG.integers(legal)]

    return speed_of_steps(choose, env.step, 30_000 // count, count)


def main():
    with one_core():
        baseline = pettingzoo()
        report("make_env, steps a second", f"{typical(baseline):,.0f}")
        report("make_gym_env against navigator, steps a second", f"{typical(single_agent()):,.0f}")
        for count in (16, 256, 1024):
            ours = vector(count)
            report(f"make_vector_env of {count}, steps a second", f"{typical(ours):,.0f}")
            report("  against make_env", f"{ratio(ours, baseline):.0f}x", "100x" * (count > 16))


if __name__ == "__main__":
    main()
