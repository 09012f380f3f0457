"""Searching with manual dice, and positions as the keys of a dict."""

import pickle
from collections import defaultdict
from random import Random

import pytest

from piratedsl import Position, load_rules, run_tournament, solve

EXPECTIMAX = """
known = {}

def after(position, step, argument):
    position = position.copy()
    getattr(position, step)(argument)
    return position

def worth(position, seat, turn):
    view = position.view(seat)
    if position.over or view.turns + view.others[0].turns != turn:
        return view.score
    if position not in known:
        if position.dice_to_roll:
            rolls = position.outcomes()
            known[position] = sum(p * worth(after(position, "roll", f), seat, turn) for f, p in rolls)
        else:
            known[position] = max(worth(after(position, "take", a), seat, turn) for a in position.actions)
    return known[position]

def choose(view, actions):
    here, turn = view.fork(manual_dice=True), view.turns + view.others[0].turns
    return max(actions, key=lambda action: worth(after(here, "take", action), view.seat, turn))
"""  # noqa: E501
RULES = """
name: Best of Two
players: {}
state:
  player: {{score: 0}}
  turn: {{cup: 2 d 4, left: 2}}
rules:
  throw: at turn start, roll cup
  count: at turn end, score = sum(cup)
actions:
  stand: {{do: end turn}}
  reroll(dice in subsets(cup)):
    when: left > 0
    do: left -= 1, roll dice in cup
ends: round == 1
ranking: highest score
"""


def after(position, step, argument):
    position = position.copy()
    getattr(position, step)(argument)
    return position


def rules_for(players, folder):
    (file := folder / "two.yaml").write_text(RULES.format(players))
    return file


@pytest.mark.parametrize("engine", ["native", "interpreter"])
def test_a_search_meets_each_position_once_and_agrees_with_the_solver(engine, tmp_path):
    known = {}

    def worth(position):
        if position not in known:
            if position.over:
                known[position] = position.results[0]
            elif position.dice_to_roll:
                rolls = position.outcomes()
                known[position] = sum(p * worth(after(position, "roll", f)) for f, p in rolls)
            else:
                known[position] = max(worth(after(position, "take", a)) for a in position.actions)
        return known[position]

    rules = rules_for(1, tmp_path)
    value = worth(Position(rules, manual_dice=True, engine=engine))
    assert value == pytest.approx(solve(rules).values[0])
    assert sum(bool(position.actions) for position in known) == 10 * 2  # throws, by rerolls left


def test_the_dice_to_come_and_the_way_there_do_not_count():
    def reached(seed, first, rerolled, second):
        position = Position("buccaneer-bones", 2, seed=seed, manual_dice=True)
        position.roll(first)
        position.take(next(a for a in position.actions if a.args == (rerolled,)))
        waiting = position.copy()
        position.roll(second)
        return waiting, position

    one, other = reached(1, [1, 2, 3, 4], (4,), [6]), reached(2, [1, 2, 3, 5], (5,), [6])
    assert one == other == pickle.loads(pickle.dumps(one))
    assert hash(one) == hash(other)
    assert reached(3, [6, 2, 5, 5], (5, 5), [1, 3])[1] == one[1]
    assert reached(1, [1, 2, 3, 4], (4,), [5])[1] != one[1]
    view = Position("buccaneer-bones", 3, seed=1).view()
    assert view.fork() == view.fork() != view.fork(manual_dice=True)


def test_equal_positions_show_the_same_and_play_on_alike():
    rules, rng, alike = load_rules("buccaneer-bones"), Random(1), defaultdict(list)
    for seed in range(150):
        position = Position(rules, 2, seed=seed, manual_dice=True)
        for _ in range(12):
            alike[position.copy()].append(position.copy())
            position.take(rng.choice(position.actions)) if position.actions else position.roll()
    pairs = [(group[0], group[-1]) for group in alike.values() if len(group) > 1]
    assert len(pairs) > 100
    for one, other in pairs:
        for _ in range(4):
            assert (one, repr(one.view(0))) == (other, repr(other.view(0)))
            assert (one.actions, repr(one.view(1))) == (other.actions, repr(other.view(1)))
            step = ("take", rng.choice(one.actions)) if one.actions else None
            step = step or ("roll", rng.choice(one.outcomes())[0])
            one, other = after(one, *step), after(other, *step)


def test_an_expectimax_bot_plays_in_a_tournament(tmp_path):
    (bot := tmp_path / "searcher.py").write_text(EXPECTIMAX)
    standings = run_tournament(rules_for(2, tmp_path), [bot, "random"], games=200, jobs=1, seed=1)
    assert not standings.faults
    assert standings["searcher"].rating > standings["random"].rating + 200
