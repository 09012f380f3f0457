"""How strong `expert` is from the rule file alone, and how fast it and `plan` play.

python -m tests.benchmarks.expert [EFFORT] [GAME ...]

Every model is trained anew, so the whole takes about half an hour on two cores.
"""

import sys
import tempfile
import time
from pathlib import Path

from piratedsl import coach, load_rules, run_tournament
from piratedsl.expert.train import train_model
from piratedsl.workers.factory import open_pool
from tests.benchmarks.measure import one_core, ratio, report, tournament, typical

# The game, its players, the rival, the games to play, and the target.
MATCHES = [
    ("buccaneer-bones", 2, "navigator", 12_000, "140"),
    ("buccaneer-bones", 3, "navigator", 1_500, "above 0"),
    ("buccaneer-bones", 4, "navigator", 1_200, "above 0"),
    ("buccaneer-bones-solo", 1, None, 30_000, "8.30"),
    ("ship-deck", 2, "perfect", 200_000, "-3"),
    ("pig", 2, "perfect", 40_000, "-5"),
    ("yahtzee", 1, None, 6_000, "245"),
    ("threes", 2, "threes", 20_000, "0"),
    ("shut-the-box", 2, "shut_the_box", 20_000, "0"),
    ("farkle", 2, "farkle", 1_500, "0"),
    ("midnight", 2, "midnight", 20_000, "0"),
    ("zombie-dice", 2, "zombie_dice", 2_000, "0"),
    ("heckmeck", 2, "heckmeck", 400, "0"),
    ("sushizock", 2, "sushizock", 2_000, "0"),
    ("button-men", 2, "button_men", 2_000, "0"),
    ("liars-dice", 2, "counter", 3_000, "above 0"),
    ("liars-dice", 2, "bluffer", 3_000, "above 0"),
    ("liars-dice", 3, "counter", 1_500, "above 0"),
    ("secret-bid", 2, "chaser", 2_000, "above 0"),
]


def trained(name, players, effort, folder):
    started = time.perf_counter()
    with open_pool(None, None, ()) as pool:
        model = train_model(load_rules(name), players, effort, 0, pool)
    (path := Path(folder, f"{name}-{players}")).write_bytes(model.to_bytes())
    seconds = time.perf_counter() - started
    report(f"{name} for {players}: training", f"{seconds:.0f} s, {model.games:,} games")
    return f"expert:model={path}"


def strength(name, players, expert, rival, games, target):
    """At a larger table, one expert meets copies of the rival."""
    rivals = [f"rival{n}={rival}" for n in range(1, players)]
    standings = run_tournament(
        name, [f"expert={expert}", *rivals], players=players, games=games, seed=1
    )
    row = standings["expert"]
    mean = f"Its mean is {row.rating:.3f} (95%: {row.low:.3f} to {row.high:.3f})."
    print(standings.verdict if rivals else mean, f"Target: {target}.", flush=True)


def speed(expert):
    game = "buccaneer-bones"
    with one_core(), tournament(game, ["a=navigator", "b=navigator"], 600) as navigator:
        with tournament(game, [f"a={expert}", f"b={expert}"], 600) as ours:
            report(
                "expert against itself, beside navigator", f"{ratio(ours, navigator):.2f}x", "1x"
            )
        with tournament(game, ["planner", "navigator"], 200) as planner:
            report("planner against navigator, games a second", f"{typical(planner):.0f}", "50")


def exploitability(effort):
    rules = load_rules("liars-dice", {"dice": 1})
    for bot in (f"expert:effort={effort}", "counter"):
        report(f"{bot} with one die each: exploitability", f"{coach(rules, bot).loss:.3f}")


def main(effort="1", *names):
    with tempfile.TemporaryDirectory() as folder:
        for name, players, *match in MATCHES:
            if name in names or not names:
                expert = trained(name, players, float(effort), folder)
                strength(name, players, expert, *match)
                if (name, players) == ("buccaneer-bones", 2):
                    strength(name, players, "planner", "navigator", 2_000, "above 0")
                    speed(expert)
        if "liars-dice" in names or not names:
            exploitability(effort)


if __name__ == "__main__":
    main(*sys.argv[1:])
