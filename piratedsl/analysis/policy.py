"""Perfect play of a whole game, solved once and then kept on disk."""

import contextlib
import hashlib
import io
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from piratedsl import cache
from piratedsl.analysis import goals, limits
from piratedsl.analysis.explore import Effort, Explorer
from piratedsl.analysis.graph import Choices, Graph
from piratedsl.analysis.positions import Floats, Integers, Positions
from piratedsl.analysis.reduction import Layout, Reduction
from piratedsl.engine.state import State
from piratedsl.engine.view import View
from piratedsl.language.game import Game

_PREFIX = "solution-1-"  # the number is that of the stored form


@frozen(slots=False, eq=False)
class Policy:
    """By position: each seat's value, where more is better, and the action to take."""

    positions: Positions
    values: Floats
    choices: Choices

    @staticmethod
    def of(graph: Graph, effort: Effort) -> "Policy":
        positions, game = graph.positions, graph.positions.game
        values = np.zeros((len(graph), game.seats))
        for ends in positions.batches(graph.ends):
            values[ends] = goals.payoffs(game, positions.states(ends)[:, goals.RESULT_WORD])
        return Policy(positions, values, graph.settle(values, effort.report))

    @cached_property
    def deciding_words(self) -> dict[int, Layout]:
        """By block, the words that a choice there can depend on, whoever's turn it is."""
        game, words = self.positions.game, dict[int, dict[int, int]]()
        for (block, _), layout in self.positions.reduction.layouts.items():
            words.setdefault(block, {game.slots[game.turn_seat]: game.seats}).update(layout)
        return {block: tuple(found.items()) for block, found in words.items()}

    def choice(self, view: View) -> int:
        """The place of the best action among the legal ones, read as a pure bot reads."""
        return int(self.choices[self.positions.number(self.state_behind(view))])

    def state_behind(self, view: View) -> State:
        return view._source.state(self.deciding_words)

    def options(self, states: Integers) -> tuple[Integers, Integers, Floats]:
        """For each legal move: its state's row, itself, and its worth to whoever decides."""
        game = self.positions.game
        rows, children, moves = self.positions.options(states)
        return rows, moves, self.values[children, states[rows, game.slots[game.actor]]]


_latest: dict[Game, Policy] = {}
_MOST_IN_MEMORY = 2  # one for each table


def perfect_policy(game: Game, effort: Effort) -> Policy:
    if game not in _latest:
        if len(_latest) == _MOST_IN_MEMORY:
            del _latest[next(iter(_latest))]
        _latest[game] = _recalled_or_solved(Reduction(goals.whole_game(game), {}), effort)
    return _latest[game]


def _recalled_or_solved(reduction: Reduction, effort: Effort) -> Policy:
    """It is named by the code that matters, so a reworded rule file finds it again."""
    game = reduction.game
    content = (reduction.source, reduction.layouts, goals.sign(game), goals.costs_turns(game))
    name = _PREFIX + hashlib.sha256(repr(content).encode()).hexdigest()[:32]
    if policy := _recalled(name, reduction):
        return policy
    with _alone(name):
        if policy := _recalled(name, reduction):
            return policy
        policy = Policy.of(Explorer(reduction, (), effort).graph(), effort)
        _store(name, policy)
        return policy


@contextlib.contextmanager
def _alone(name: str) -> Iterator[None]:
    """The workers of a tournament all want the same solution at once, and one is to make it."""
    from filelock import FileLock

    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError, NotImplementedError):
            cache.folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            held.enter_context(FileLock(cache.folder() / f"lock-{name}"))
        yield


def _recalled(name: str, reduction: Reduction) -> Policy | None:
    if (data := cache.read(name)) is None:
        return None
    file = io.BytesIO(data)
    keys, key_at, values, choices = (np.load(file) for _ in range(4))
    return Policy(Positions(reduction, (keys, key_at)), values, choices)


def _store(name: str, policy: Policy) -> None:
    arrays: tuple[NDArray[Any], ...] = (*policy.positions.stored(), policy.values, policy.choices)
    if (size := sum(array.nbytes for array in arrays)) <= limits.CACHE_BYTES:
        _keep_newest(limits.CACHE_BYTES - size)
        file = io.BytesIO()
        for array in arrays:
            np.save(file, array)
        cache.write(name, file.getvalue())


def _keep_newest(room: int) -> None:
    with contextlib.suppress(OSError):
        stored = {path: path.stat() for path in cache.folder().glob(f"{_PREFIX}*")}
        for path in sorted(stored, key=lambda path: -stored[path].st_mtime):
            room -= stored[path].st_size
            if room < 0:
                path.unlink()
