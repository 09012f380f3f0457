"""What the speed benchmarks share."""

import os
import time
from contextlib import contextmanager

from piratedsl.tournament.options import Options
from piratedsl.tournament.runner import run_on
from piratedsl.tournament.workers.pool import open_pool

REPEATS = 3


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


def seconds(work):
    """The quickest of a few runs, as other programs can only slow one down."""
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def tournament_speed(rules, bots, games, jobs=1, **options):
    """Games a second through the tournament runner, once its workers have started."""
    with open_pool(jobs, None) as pool:

        def run(count):
            standings = run_on(pool, rules, bots, Options(games=count, seed=1, **options))
            assert not any(row["faults"] for row in standings.records())

        run(games // 10)
        return games / seconds(lambda: run(games))


def report(what, figure, target=""):
    print(f"{what:<62}{figure:>16}   {target and 'target'} {target}", flush=True)
