"""Every action that play offers has a number of its own, unless the numbering has spares."""

from pathlib import Path
from random import Random

import pytest

from piratedsl import InputError, PirateError, Position, load_rules
from piratedsl.encoding.numbering import Numbering
from tests.engine.generated_games import game_text

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.yaml"))
EXAMPLES = [path for path in EXAMPLES if path.stem != "button-men"]  # its attacks are too many


def numbers_met(rules, numbering, decisions):
    position, rng = Position(rules, seed=1, engine="interpreter"), Random(1)
    for _ in range(decisions):
        if position.over:
            return
        legal = numbering.numbered(position.actions, position.seat)
        assert {*legal.values()} == {*position.actions}
        yield from legal
        position.take(rng.choice(position.actions))


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_the_examples_need_no_spare_numbers(path):
    rules = load_rules(path)
    numbering = Numbering.of(rules.table(None, 1))
    assert max(numbers_met(rules, numbering, 25)) < len(numbering.numbers)


def test_generated_games(tmp_path):
    met = 0
    for seed in range(8):
        (path := tmp_path / f"{seed}.yaml").write_text(game_text(Random(seed)))
        try:
            rules = load_rules(path)
        except InputError:
            continue
        numbering = Numbering.of(rules.table(None, 1))
        try:
            met += len([*numbers_met(rules, numbering, 20)])
        except PirateError:
            continue  # generated rules may fail in play
    assert met > 20
