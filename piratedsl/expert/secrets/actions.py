"""The actions that a policy tells apart, and the traits by which it likens one to another."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from random import Random

import numpy as np

from piratedsl.encoding.numbering import Numbering
from piratedsl.engine.actions import Action, move_of
from piratedsl.engine.factory import make_engine
from piratedsl.engine.state import Stop
from piratedsl.expert.features import Singles
from piratedsl.ir.game import Game

_MOST_VALUES = 32  # that are told apart in one argument
_MOST_ACTIONS = 400
_SAMPLED_ACTIONS, _SAMPLED_GAMES = 20_000, 300


def policy_numbering(game: Game) -> Numbering:
    """Where the rules allow very many actions, it numbers those that random play meets most."""
    if len(every := Numbering.of(game)) <= _MOST_ACTIONS:
        return every
    return every.narrowed(islice(_met_at_random(game), _SAMPLED_ACTIONS), _MOST_ACTIONS)


def _met_at_random(game: Game) -> Iterator[tuple[int, Action]]:
    engine, rng = make_engine(game), Random(0)
    for deal in range(_SAMPLED_GAMES):
        state = engine.start((0, 0), deal)
        while engine.advance(state) != Stop.OVER:
            seat, actions = engine.actor(state), engine.actions(state)
            yield from ((seat, action) for action in actions)
            engine.take(state, move_of(rng.choice(actions)))


def action_traits(numbering: Numbering) -> tuple[tuple[str, ...], Singles]:
    """The traits' names, and a matrix with a row for each action that says which it has.

    The traits of `bid 3 5` are its name, a first argument of 3, and a second of 5.
    """
    values: dict[str, dict[object, int]] = defaultdict(dict)
    for action in numbering.numbers:
        for place, value in _arguments(action):
            values[place].setdefault(value, len(values[place]))
    columns: dict[str, int] = {}
    rows, traits = list[int](), list[int]()
    for action, number in numbering.numbers.items():
        own = [action.name]
        for place, value in _arguments(action):
            count = len(values[place])
            own.append(f"{place}/{values[place][value] * min(count, _MOST_VALUES) // count}")
        rows += [number] * len(own)
        traits += (columns.setdefault(name, len(columns)) for name in own)
    matrix = np.zeros((len(numbering), len(columns)), np.float32)
    matrix[rows, traits] = 1
    return tuple(columns), matrix


def _arguments(action: Action) -> Iterator[tuple[str, object]]:
    """A handful of dice counts as an argument for each face: how many of it there are."""
    for number, value in enumerate(action.args):
        if type(value) is tuple:
            yield from (
                (f"{action.name} {number} {x}s", value.count(x)) for x in dict.fromkeys(value)
            )
        else:
            yield f"{action.name} {number}", value
