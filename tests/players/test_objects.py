"""Bots that a script defines on the spot."""

import os
import subprocess
import sys
from functools import partial

import pytest

from piratedsl import pure
from piratedsl.players.finding import find_bots
from piratedsl.players.loading import load_bot

SCRIPT = """
import dataclasses, enum, functools, threading
from random import random
from piratedsl import Bot, run_tournament

WORDS = {"stand", "hold", "stay", "stop", "halt", "rest", "wait"}
LENGTHS = {word: len(word) for word in WORDS}
ORDER = {"stand": 1, "reroll": 2}
LOCK = threading.Lock()
Mood = enum.Enum("Mood", "calm bold rash")

@dataclasses.dataclass(frozen=True)
class Rule:
    word: str

@functools.cache
def triangle(n):
    return n and n + triangle(n - 1)

@functools.singledispatch
def size(value):
    return value

@size.register
def _(value: str):
    return LENGTHS[value]

def holder(view, actions, at):
    with LOCK:
        done = triangle(view.booty) >= triangle(at) + size("stop") * random()
    return next(iter(ORDER)) if done and "stand" in {"stand", "stay", "halt"} else "reroll"

class Moody(Bot):
    def __init__(self, at=5):
        self.at, self.moods, self.rules = at, set(Mood), {Rule(word) for word in WORDS}

    @functools.cached_property
    def bar(self):
        return self.at + len(next(iter(WORDS))) % 2

    @functools.lru_cache(maxsize=8)
    def likes(self, booty):
        return booty >= self.bar

    def choose(self, view, actions):
        return "stand" if self.likes(view.booty) else "reroll"

bots = [functools.partial(holder, at=8), functools.partial(Moody, at=6), Moody()]
standings = run_tournament("mutiny", bots, games=60, seed=1, jobs=1, out=OUT)
print(len(standings.faults), sorted((row.bot, row.share) for row in standings.rows))
"""


def run(folder, script, hash_seed, out="run", name="script.py"):
    (folder / name).write_text(script.replace("OUT", repr(out)))
    environment = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
    done = subprocess.run(
        [sys.executable, name], cwd=folder, env=environment, capture_output=True, text=True
    )
    return done.stdout + done.stderr


def test_a_script_plays_repeats_and_resumes_until_a_bot_changes(tmp_path):
    first = run(tmp_path, SCRIPT, 1)
    assert first.startswith("0 [('Moody', "), first
    assert "'Moody:at=6'" in first
    assert "'holder:at=8'" in first
    assert run(tmp_path, SCRIPT, 2, out=None) == first
    assert run(tmp_path, SCRIPT, 3) == first
    assert run(tmp_path, f"# moved and annotated\n{SCRIPT}", 1, name="moved.py") == first
    reordered = SCRIPT.replace('"stand": 1, "reroll": 2', '"reroll": 2, "stand": 1')
    for changed in (reordered, SCRIPT.replace("n - 1", "n // 2"), SCRIPT.replace("rest", "nap")):
        assert "because the bots changed" in run(tmp_path, changed, 1)


@pytest.mark.parametrize("promised", [True, False])
def test_a_partial_is_as_pure_as_its_function(promised):
    def choose(view, actions, at):
        return at

    bot = load_bot(find_bots(partial(pure(choose) if promised else choose, at=3))[0])
    assert (bot.choose(0, 0), bot.pure_key is not None) == (3, promised)


def test_a_set_that_two_names_share_stays_one_set():
    one = other = {"a", "b"}

    def choose(view, actions):
        one.add("c")
        return sorted(other)

    assert load_bot(find_bots(choose)[0]).choose(0, 0) == ["a", "b", "c"]
