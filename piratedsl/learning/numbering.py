"""A fixed number for each action, as learning libraries need.

The numbers and dice that an action can take depend on play, so random games find their extent.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice, product
from operator import or_
from typing import Any, Self

from attrs import frozen

from piratedsl.engine import dice_streams
from piratedsl.engine.actions import Action, move_of
from piratedsl.engine.base import Engine
from piratedsl.engine.state import Stop
from piratedsl.ir import limits
from piratedsl.ir.code import DICE, NUMBER, PLAYER, Type

_SAMPLE_GAMES = 2_000
_SAMPLE_DECISIONS = 20_000

_Signature = tuple[str, tuple[Type, ...]]


@frozen
class Numbering:
    """An action that has no number of its own borrows one of the `spare` ones at the end."""

    _numbers: dict[Action, int]
    _spare: int

    @classmethod
    def of(cls, engine: Engine) -> Self:
        game = engine.game
        signatures = {
            block: (kind.name, tuple(argument.type for argument in kind.arguments))
            for block, kind in game.actions.items()
        }
        seen: dict[_Signature, dict[Any, None]] = defaultdict(dict)
        longest = 0
        for actions in islice(_random_decisions(engine), _SAMPLE_DECISIONS):
            longest = max(longest, len(actions))
            for action in actions:
                seen[signatures[move_of(action)[0]]][action.args] = None
        every = dict.fromkeys(
            Action(name, args)
            for name, types in dict.fromkeys(signatures.values())
            for args in _widened(types, list(seen[name, types]), game.seats)
        )
        open_ended = any({NUMBER, DICE} & {*types} for _, types in signatures.values())
        return cls({action: n for n, action in enumerate(every)}, longest if open_ended else 0)

    @property
    def names(self) -> tuple[str, ...]:
        return (*map(str, self._numbers), *(f"spare {n + 1}" for n in range(self._spare)))

    def __len__(self) -> int:
        return len(self._numbers) + self._spare

    def numbered(self, actions: Sequence[Action]) -> dict[int, Action]:
        spare = iter(range(len(self._numbers), len(self)))
        numbers = (self._numbers[a] if a in self._numbers else next(spare, None) for a in actions)
        return {n: action for n, action in zip(numbers, actions, strict=True) if n is not None}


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
    if type == DICE:
        most = reduce(or_, map(Counter, seen), Counter[int]())
        return _handfuls(sorted(most.items()), max(map(len, seen), default=0))
    if type == PLAYER:
        return (*range(seats), None)
    return type.words or (False, True)


def _handfuls(most: list[tuple[int, int]], room: int) -> Iterator[tuple[int, ...]]:
    """Every handful of up to `room` dice, with at most so many of each face."""
    if not most or not room:
        yield ()
        return
    (face, limit), *rest = most
    for count in range(min(limit, room) + 1):
        yield from ((face,) * count + others for others in _handfuls(rest, room - count))
