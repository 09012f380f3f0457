"""What the library returns can be pickled and deep-copied."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import piratedsl
from piratedsl import Position, load_rules, make_env
from tests.league.helpers import new_league

WAYS = pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))], ids=["deepcopy", "pickle"]
)
RESULTS = {
    "run_tournament": lambda: piratedsl.run_tournament("short-plank", games=20, jobs=1),
    "odds": lambda: piratedsl.odds("short-plank", "booty"),
    "solve": lambda: piratedsl.solve(load_rules("crows-nest", {"rounds": 1})),
    "coach": lambda: piratedsl.coach(load_rules("crows-nest", {"rounds": 1}), "hold"),
    "tune": lambda: piratedsl.tune("pig", {"goal": "9..10"}, "turns=2", jobs=1),
    "compare": lambda: piratedsl.compare(["short-plank", "crows-nest"], games=30, jobs=1),
    "check": lambda: piratedsl.check("short-plank"),
    "explain": lambda: piratedsl.explain("short-plank"),
    "replay": lambda: piratedsl.replay(Path(__file__).parent / "records" / "record-1.yaml"),
    "catalogue": piratedsl.catalogue,
}


def finish(position):
    while not position.over:
        position.take(position.actions[-1])
    return position.results


@WAYS
@pytest.mark.parametrize("engine", ["native", "interpreter"])
def test_a_cloned_position_is_equal_and_plays_on_by_itself(clone, engine):
    start = Position("crows-nest", 3, seed=1, engine=engine)
    for position in (start, start.view().fork()):
        twin = clone(position)
        assert {position: "seen"}[twin] == "seen"
        assert twin.view().rng is not position.view().rng
        assert twin.view().rng.random() == position.view().rng.random()
        results = finish(twin)
        assert twin != position
        assert (finish(same := position.copy()), same) == (results, twin)


def test_positions_differ_by_rules_and_table():
    def at(rounds=3, players=2, seed=1, **more):
        return Position(load_rules("crows-nest", {"rounds": rounds}), players, seed=seed, **more)

    assert at() == at() != "a position"
    assert len({at(), at(), at(rounds=4), at(players=3), at(manual_dice=True)}) == 4


def test_an_environment_carries_on_in_another_process():
    env = make_env("crows-nest", 2)
    env.reset(seed=1)
    play = (
        "for _ in range(2):\n"
        "    while not env.last()[2]: env.step(env.last()[0]['action_mask'].argmax())\n"
        "    seen.append(env.last()[0]['observation'].tolist()); env.reset()\n"
    )
    script = f"import pickle, sys; env, seen = pickle.load(sys.stdin.buffer), []\n{play}print(seen)"
    there = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(env), capture_output=True, text=False
    )
    for each in (copy.deepcopy(env), env):
        exec(play, here := {"env": each, "seen": []})
        assert (there.stdout.decode().strip(), there.stderr) == (str(here["seen"]), b"")


@pytest.mark.parametrize("call", RESULTS)
def test_a_result_survives(call):
    result = RESULTS[call]()
    for twin in (copy.deepcopy(result), pickle.loads(pickle.dumps(result))):
        assert (twin.to_json(), repr(twin)) == (result.to_json(), repr(result))


@WAYS
def test_rules_and_their_errors_survive(clone):
    rules = load_rules("crows-nest", {"rounds": 2})
    assert Position(clone(rules), seed=1) == Position(rules, seed=1)
    with pytest.raises(piratedsl.InputError) as refusal:
        load_rules("crows-nest", {"ronds": 2})
    assert str(clone(refusal.value)) == str(refusal.value)


@WAYS
def test_a_view_points_to_fork(clone):
    with pytest.raises(TypeError, match=r"view\.fork\(\)"):
        clone(Position("crows-nest", seed=1).view())


@WAYS
def test_a_cloned_league_opens_the_same_folder(clone, tmp_path):
    league = new_league(tmp_path)
    clone(league).invite("Anne")
    assert [row["entrant"] for row in league.entrants().records()] == ["Anne"]
