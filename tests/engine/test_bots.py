"""How an engine asks bots, remembers the pure ones, and survives the bad ones."""

import gc
import itertools
import sys
from random import Random

import pytest

from piratedsl import load_rules
from piratedsl.engine.base import ImpureBotError
from piratedsl.engine.factory import make_engine
from piratedsl.engine.seats import Seat

RULES = {name: load_rules(name) for name in ("crows-nest", "buccaneer-bones")}
KEYS = (f"bot {number}" for number in itertools.count())


def play(bots, games, pure=False, kind="native", rules="crows-nest", blocks=1, key=None):
    engine = make_engine(RULES[rules].tables()[0], kind)
    seats = [Seat(bot, Random(0), (key or next(KEYS)) if pure else None) for bot in bots]
    return [engine.play(seats, (block, 1), range(games)) for block in range(blocks)]


def results(blocks):
    assert not any(block.faults for block in blocks)
    return [block.results.tolist() for block in blocks]


def hold(view, actions):
    return "stand" if view.booty >= 8 else "reroll"


def looks_around(view, actions):
    if view.rolls_left == 1:
        return hold(view, actions)
    return "stand" if view.booty + view.gold > view.others[0].gold + 7 else "reroll"


def rarely_looks_further(view, actions):
    """What it reads in a rare case must not be left out of the shortcut."""
    if view.booty == 12 and view.rolls_left == 1 and view.pot == 8:
        return "stand" if view.gold > 16 else "reroll"
    return hold(view, actions)


def tosses_a_coin(view, actions):
    return view.rng.choice(actions) if view.booty == 7 else hold(view, actions)


def searches(view, actions):
    if view.booty != 12:
        return hold(view, actions)
    return actions[view.fork().playouts(1)[0] > 0.5]


@pytest.mark.parametrize("bot", [hold, looks_around, rarely_looks_further, tosses_a_coin, searches])
@pytest.mark.parametrize("key", [None, "copies"])
def test_remembering_changes_no_game(bot, key):
    remembered = play([bot, bot], 1000, pure=True, blocks=6, key=key and next(KEYS))
    assert results(remembered) == results(play([bot, bot], 1000, blocks=6))


def test_remembering_tables_terms_and_actions_with_arguments():
    def bot(view, actions):
        return actions[(view.ships[view.cup[0]] + view.powers([1, 6])) % len(actions)]

    def fair(view, actions):
        return "sail" if "sail" in actions and view.turns % 2 else bot(view, actions)

    played = (play([fair, fair], 60, pure, rules="buccaneer-bones", blocks=2) for pure in (1, 0))
    assert results(next(played)) == results(next(played))


def test_a_pure_bot_is_seldom_asked():
    calls = []
    play([lambda *shown: calls.append(1) or hold(*shown), hold], 20_000, pure=True, blocks=3)
    assert 500 < len(calls) < 1000


def test_a_broken_promise_is_caught():
    turns = itertools.count()
    (played,) = play([hold, lambda view, actions: actions[next(turns) % 2]], 100, pure=True)
    assert list(played.faults) == [1]
    assert isinstance(played.faults[1].error, ImpureBotError)


def changes_the_view(view, actions):
    view.booty = 12


def changes_every_view(view, actions):
    type(view).booty = 12


FAULTS = [
    (lambda view, actions: 1 / 0, "division by zero"),
    (lambda view, actions: sys.exit("bye"), "bye"),
    (lambda view, actions: "flee", "'flee' is not a legal action here; choose from stand, reroll"),
    (lambda view, actions: None, "None is not a legal action"),
    (lambda view, actions: 0, "0 is not a legal action"),
    (lambda view, actions: view.boty, "boty"),
    (changes_the_view, "a view is read-only"),
    (changes_every_view, "a view is read-only"),
]


@pytest.mark.parametrize(("bot", "message"), FAULTS)
def test_a_faulting_bot_loses_and_a_stand_in_finishes(bot, message):
    native, interpreted = (play([bot, hold], 12, kind=k)[0] for k in ("native", "interpreter"))
    assert message in str(native.faults[0].error) == str(interpreted.faults[0].error)
    assert native.places.tolist() == interpreted.places.tolist()
    assert native.results.tolist() == interpreted.results.tolist()
    assert native.places[native.faults[0].deal].tolist() == [-1, 0]


def test_a_name_must_be_unambiguous():
    (played,) = play([lambda *_: "reroll"] * 2, 1, rules="buccaneer-bones")
    assert "'reroll' could be any of reroll([" in str(played.faults[0].error)


def test_an_equal_answer_is_as_good_as_the_very_object():
    spelt = play([lambda *shown: "".join(hold(*shown)), hold], 100)
    assert results(spelt) == results(play([hold, hold], 100))


def test_asking_bots_leaks_nothing():
    def bot(view, actions):
        assert view.cup and view.qualified and view.others[0].gold * 1000
        return "".join(hold(view, actions))

    play([bot, bot], 2000)
    gc.collect()
    before = sys.getallocatedblocks()
    play([bot, bot], 5000)
    gc.collect()
    assert sys.getallocatedblocks() - before < 500


def test_a_fork_does_not_know_the_real_dice():
    foreseen, real = [], []

    def peeks(view, actions):
        if len(real) < len(foreseen):
            real.append(view.cup if view.rolls_left == 1 else None)
        elif view.rolls_left == 2:
            fork = view.fork()
            fork.take("reroll")
            foreseen.append(fork.view().cup)
            return "reroll"
        return "stand"

    play([peeks, hold], 600)
    hits = sum(guess == cup for guess, cup in zip(foreseen, real, strict=False))
    assert len(real) > 300
    assert hits < len(real) / 8
