"""Tournament speed and memory, as ratios within one run.

python -m tests.benchmarks.speed [BASELINE.py]

Another baseline is any file with a `games_per_second()`.
"""

import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measure import REPEATS, one_core, report, seconds, tournament_speed

PURE = ["hold:at=7", "hold:at=9"]
TOURNEY = [sys.executable, "-m", "piratedsl", "tourney", "--rules", "crows-nest", "--jobs", "1"]
TOURNEY += [f"--bot={bot}" for bot in PURE]
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def unmarked(folder):
    """The same bots without their promise."""
    source = (Path(__file__).parents[2] / "bots" / "hold.py").read_text()
    assert "@pure\n" in source
    path = Path(folder, "unmarked.py")
    path.write_text(source.replace("@pure\n", ""))
    return [f"seven={path}:at=7", f"nine={path}:at=9"]


def two_games(cache):
    environment = os.environ | {"PIRATEDSL_CACHE": cache}
    subprocess.run([*TOURNEY, "--games=2"], check=True, capture_output=True, env=environment)


def peak_memory(games):
    command = [sys.executable, "-c", PEAK_MEMORY, *TOURNEY, f"--games={games}"]
    return int(subprocess.run(command, check=True, capture_output=True).stdout)


def main(baseline_file=None):
    baseline_file = baseline_file or Path(__file__).with_name("baseline.py")
    games_per_second = runpy.run_path(str(baseline_file))["games_per_second"]
    with one_core(), tempfile.TemporaryDirectory() as folder:
        baseline = max(games_per_second() for _ in range(REPEATS))
        report("baseline, games a second", f"{baseline:,.0f}")
        pure = tournament_speed("crows-nest", PURE, 4_000_000)
        report("@pure bots, against the baseline", f"{pure / baseline:.1f}x", "50x")
        called = tournament_speed("crows-nest", unmarked(folder), 1_000_000)
        report("unmarked bots, against the baseline", f"{called / baseline:.1f}x", "8x")
        randoms = ["a=random", "b=random"]
        native = tournament_speed("buccaneer-bones", randoms, 10_000)
        interpreted = tournament_speed("buccaneer-bones", randoms, 40, engine="interpreter")
        report("Buccaneer Bones, native against interpreter", f"{native / interpreted:.0f}x", "30x")
        cold = seconds(lambda: two_games(tempfile.mkdtemp(dir=folder)))
        warm = seconds(lambda: two_games(folder))
        report("a whole run of two games, in baseline games", f"{cold * baseline:,.0f}", "20,000")
        report("  the same with the compiled code already cached", f"{warm * baseline:,.0f}")
    one, two = (tournament_speed("crows-nest", PURE, 12_000_000, jobs) for jobs in (1, 2))
    report("two workers against one", f"{two / one:.2f}x", "1.7x")
    growth = peak_memory(20_000_000) / peak_memory(2_000_000)
    report("peak memory at ten times the games", f"{growth:.2f}x", "1.00x")


if __name__ == "__main__":
    main(*sys.argv[1:])
