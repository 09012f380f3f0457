"""What the speed benchmarks share."""

import os
import time
from contextlib import contextmanager
from statistics import median

from piratedsl import load_rules
from piratedsl.tournament.api import ENGINE_MODULES, run_on
from piratedsl.tournament.options import Options
from piratedsl.workers.factory import open_pool

REPEATS = 9


@contextmanager
def one_core():
    """Holds this process, and those that it starts, to one core where the system can."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def speed_of(work, amount):
    """A function that does the work, and says how much of it was done a second."""

    def speed():
        started = time.perf_counter()
        work()
        return amount / (time.perf_counter() - started)

    return speed


@contextmanager
def tournament(rules, bots, games, jobs=1, **options):
    """Gives the speed, in games, of the tournament runner once its workers have started."""
    with open_pool(jobs, None, ENGINE_MODULES) as pool:

        def run():
            standings = run_on(
                pool, load_rules(rules), bots, Options(games=games, seed=1, **options)
            )
            assert not any(row["faults"] for row in standings.records())

        run()
        yield speed_of(run, games)


def typical(speed):
    return median(speed() for _ in range(REPEATS))


def ratio(ours, theirs):
    """The two take turns, so that a machine whose pace drifts treats them alike."""
    return typical(lambda: ours() / theirs())


def report(what, figure, target=""):
    print(f"{what:<62}{figure:>16}   {target and 'target'} {target}", flush=True)
