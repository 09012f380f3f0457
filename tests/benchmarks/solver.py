"""The solver's time and memory, and the speed of the perfect bot.

python -m tests.benchmarks.solver

Each game is solved by a new process with an empty cache, so reading the rules and compiling
count. Its imports do not, on either side. OpenSpiel comes with the `benchmark` extra.
"""

import json
import math
import os
import subprocess
import sys
import tempfile

from tests.benchmarks.measure import one_core, ratio, report, tournament, typical

TIMED = """
import json, resource, sys, time
{imports}
started = time.process_time()
value = {work}
seconds = time.process_time() - started
unit = 1 if sys.platform == "darwin" else 1024
print(json.dumps([value, seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9]))
"""
# Its search is recursive, and must not be cut short by the game's own limit on moves.
OPEN_SPIEL = """
import pyspiel
from open_spiel.python.algorithms.value_iteration import value_iteration
sys.setrecursionlimit(10**6)
def first_share(tolerance):
    game = pyspiel.load_game("pig", {"winscore": 40, "horizon": 10**6})
    values = value_iteration(game, -1, tolerance, cyclic_game=True)
    return (1 + values[str(game.new_initial_state())]) / 2
"""
FAMILY = {
    "ship-deck": 0.493683180,
    "short-plank": 0.497682896,
    "crows-nest": 0.496806069,
    "mutiny": 0.494770095,
}


def timed(imports, work):
    """The value, CPU seconds and peak gigabytes."""
    with tempfile.TemporaryDirectory() as cache:
        done = subprocess.run(
            [sys.executable, "-c", TIMED.format(imports=imports, work=work)],
            env=os.environ | {"PIRATEDSL_CACHE": cache},
            stdout=subprocess.PIPE,
            check=True,
        )
    return json.loads(done.stdout)


def solved(game, players, expected, **settings):
    work = f"solve(load_rules({game!r}, {settings}), players={players}).values[0]"
    value, seconds, peak = timed("from piratedsl import load_rules, solve", work)
    assert math.isclose(value, expected, abs_tol=1e-8 if settings else 1e-9), (game, value)
    return seconds, peak


def beside_open_spiel():
    share, theirs, _ = timed(OPEN_SPIEL, "first_share(1e-9)")
    ours = typical(lambda: solved("pig", 2, share, goal=40)[0])
    report("Pig to 40: OpenSpiel's value_iteration, and solve", f"{theirs:.0f} s, {ours:.2f} s")
    report("  how much faster", f"{theirs / ours:.0f}x", "100x")


def perfect_bot():
    with tournament("crows-nest", ["a=perfect", "b=perfect"], 2_000_000) as perfect:
        for bot in ("chaser", "hold"):
            with tournament("crows-nest", [f"a={bot}", f"b={bot}"], 2_000_000) as pure:
                share = ratio(perfect, pure)
            report(f"the perfect bot at Crow's Nest, against the speed of {bot}", f"{share:.2f}x")


def main():
    with one_core():
        for game, share in FAMILY.items():
            report(f"{game} for two", f"{solved(game, 2, share)[0]:.1f} s", "seconds")
        seconds, peak = solved("pig", 2, 0.530592725)
        report("Pig to 100 for two", f"{seconds:.1f} s, {peak:.2f} GB", "60 s, 2 GB")
        seconds, peak = solved("buccaneer-bones-solo", 1, 8.221095677)
        report("solo Buccaneer Bones", f"{seconds:.0f} s, {peak:.2f} GB", "600 s, 8 GB")
        perfect_bot()
        beside_open_spiel()


if __name__ == "__main__":
    main()
