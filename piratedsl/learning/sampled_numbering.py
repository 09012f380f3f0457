"""The action numbers of `make_env`, whose extent seeded random games find.

Trained policies depend on them, so they never change.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice, product
from operator import or_
from typing import Any

from piratedsl.encoding.numbering import (
    Numbering,
    Signature,
    every_die_or_face,
    handfuls,
    signature,
)
from piratedsl.engine import dice_streams
from piratedsl.engine.actions import Action, move_of
from piratedsl.engine.base import Engine
from piratedsl.engine.state import Stop
from piratedsl.ir import limits
from piratedsl.ir.code import DICE, NUMBER, PLAYER, Type

_SAMPLE_GAMES = 2_000
_SAMPLE_DECISIONS = 20_000


def sampled_numbering(engine: Engine) -> Numbering:
    game = engine.game
    signatures = {block: signature(kind) for block, kind in game.actions.items()}
    seen: dict[Signature, dict[Action, None]] = defaultdict(dict)
    longest = 0
    for actions in islice(_random_decisions(engine), _SAMPLE_DECISIONS):
        longest = max(longest, len(actions))
        for action in actions:
            seen[signatures[move_of(action)[0]]][action] = None
    every = dict.fromkeys(
        Action(name, args)
        for name, types in dict.fromkeys(signatures.values())
        for args in _widened(types, [action.args for action in seen[name, types]], game.seats)
    )
    open_ended = any({NUMBER, DICE} & {*types} for _, types in signatures.values())
    return Numbering({action: n for n, action in enumerate(every)}, longest if open_ended else 0)


def _random_decisions(engine: Engine) -> Iterator[tuple[Action, ...]]:
    for deal in range(_SAMPLE_GAMES):
        state = engine.start((0, 0), deal)
        while engine.advance(state) != Stop.OVER:
            yield (actions := engine.actions(state))
            engine.take(state, move_of(actions[dice_streams.random_choice(state, len(actions))]))


def _widened(types: Sequence[Type], seen: list[Any], seats: int) -> Iterable[Any]:
    """All arguments within the extent of those seen, or only those seen if that is too many."""
    domains = [
        list(islice(_domain(type, [args[at] for args in seen], seats), limits.LIST_LENGTH + 1))
        for at, type in enumerate(types)
    ]
    every = list(islice(product(*domains), limits.LIST_LENGTH + 1))
    return every if len(every) <= limits.LIST_LENGTH else seen


def _domain(type: Type, seen: list[Any], seats: int) -> Iterable[Any]:
    if type == NUMBER:
        return range(min(seen, default=0), max(seen, default=-1) + 1)
    if (dice_set := type.dice_set) and type == DICE:
        places = [tuple(map(dice_set.place_of, handful)) for handful in seen]
        return map(dice_set.at, _domain(DICE, places, seats))
    if type.dice_set:
        return every_die_or_face(type)
    if type == DICE:
        most = reduce(or_, map(Counter, seen), Counter[int]())
        return handfuls(sorted(most.items()), max(map(len, seen), default=0))
    if type == PLAYER:
        return (*range(seats), None)
    return type.words or (False, True)
