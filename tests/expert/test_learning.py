"""What the learner makes of games that it knows only from their rules."""

import pytest

from piratedsl import Position, load_rules, solve
from piratedsl.expert.player import ExpertPlayer
from piratedsl.expert.train import train_model
from piratedsl.workers.factory import open_pool
from tests.turns import games


@pytest.fixture(scope="module")
def pool():
    with open_pool(1, None, ()) as pool:
        yield pool


@pytest.fixture
def trained(pool, tmp_path):
    def train(text, players, effort, **settings):
        (tmp_path / "game.yaml").write_text(text)
        rules = load_rules(tmp_path / "game.yaml", settings)
        (network,) = train_model(rules, players, effort, 1, pool).networks
        return rules, lambda: ExpertPlayer(rules.table(players, 1), network)

    return train


@pytest.mark.parametrize(
    ("text", "players", "settings", "sign", "margin"),
    [
        (games.HOG, 1, {"goal": 30, "most": 6}, -1, 0.1),
        (games.HOG, 2, {"goal": 30, "most": 6}, 1, 0.02),
        (games.HOG, 3, {"goal": 12, "most": 5}, 1, 0.02),
    ],
    ids=["solo", "duel", "three"],
)
def test_it_learns_the_solved_value(trained, text, players, settings, sign, margin):
    rules, player = trained(text, players, 0.02, **settings)
    start = Position(rules, players, manual_dice=True)
    learnt = [sign * worth for worth in player().seat_worths(start._state)]
    assert learnt == pytest.approx(solve(rules, players=players).values, abs=margin)


def test_its_choices_do_not_depend_on_what_it_met_before(trained):
    rules, player = trained("extends: buccaneer-bones", 2, 0.005)
    seasoned, decisions = player(), []
    for seed in [1, 2, 1, 2, 1]:
        position = Position(rules, seed=seed)
        for _ in range(60):
            if not position.over:
                worths = seasoned.action_worths(position._state, position.actions)
                decisions.append((position.copy(), worths))
                position.take(position.actions[worths.index(max(worths))])
    for position, worths in decisions[::7]:
        assert player().action_worths(position._state, position.actions) == pytest.approx(worths)


def test_it_learns_where_turns_are_cut(trained):
    rules, player = trained(games.CLIMB, 1, 0.02, tops=1)
    expert, turns = player(), []
    for seed in range(30):
        position = Position(rules, 1, seed=seed)
        while not position.over:
            position.take(position.actions[expert.choice(position._state, position.actions)])
        turns.append(position.results[0])
    assert sum(turns) / len(turns) < -0.6 * Position(rules, 1, seed=1).playouts(500)[0]
