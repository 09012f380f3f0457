"""A bot at the table, in a supervised worker process."""

import random
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from attrs import define, frozen

from piratedsl.diagnostics import is_fault_of_the_rules
from piratedsl.engine.actions import chosen
from piratedsl.engine.factory import make_engine
from piratedsl.engine.state import State
from piratedsl.errors import InputError
from piratedsl.ir.game import Game
from piratedsl.language.rules import Rules
from piratedsl.players.faults.tracebacks import describe
from piratedsl.players.loading import LoadedBot, load_bot
from piratedsl.players.spec import BotSpec, UnfitBotError
from piratedsl.text import printable
from piratedsl.workers.child_process import take_printed
from piratedsl.workers.heartbeat import CALLS, NOBODY, SEAT, Heartbeat
from piratedsl.workers.lost_bots import explain
from piratedsl.workers.supervisor import TimeLimits, Worker, WorkerLostError

_DEBUGGER = re.compile(r"^[^#\n]*\b(breakpoint|set_trace)\(", re.MULTILINE)


@frozen
class SeatRequest:
    """All that it takes to load a bot for its seat."""

    spec: BotSpec
    rules: Rules
    players: int
    table: int
    seat: int
    seed: int


class BotSeat:
    """Bundled bots need no worker, and a bot that calls the debugger needs this terminal."""

    def __init__(self, seating: SeatRequest, limits: TimeLimits) -> None:
        self._seating, self._limits, spec = seating, limits, seating.spec
        is_local = spec.bundled or any(_DEBUGGER.search(source.text) for source in spec.sources)
        self._worker = None if is_local else Worker()
        self._host = _LoadedSeat() if is_local else None

    def load(self) -> None:
        if failure := self._call(_LoadedSeat.load):
            raise InputError(f"{self._seating.spec.label} cannot be loaded:\n{failure}")

    def choose(self, state: State) -> int | str:
        """The place of its action among the legal ones, or else how it faulted."""
        answer: int | str = self._call(_LoadedSeat.choose, state)
        return answer

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def _call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        if not self._worker:
            return method(self._host, Heartbeat(-1), self._seating, *arguments)
        try:
            answer = self._worker.watch(self._limits, _hosted, method, self._seating, *arguments)
        except WorkerLostError as lost:
            return explain(lost, self._seating.spec, self._limits)
        if printed := self._worker.call(take_printed).rstrip():
            print(printable(printed))
        return answer


def _hosted(heartbeat: Heartbeat, method: Callable[..., Any], *arguments: Any) -> Any:
    return method(_host_of_this_worker(), heartbeat, *arguments)


@cache
def _host_of_this_worker() -> "_LoadedSeat":
    return _LoadedSeat()


@define
class _LoadedSeat:
    """Keeps one loaded bot between its decisions."""

    _loaded: tuple[LoadedBot, Game, random.Random] | None = None
    _started: bool = False

    def load(self, heartbeat: Heartbeat, seating: SeatRequest) -> str | None:
        game = seating.rules.tables(seating.players)[seating.table - 1]
        random.seed(f"bots {seating.seed}")
        heartbeat.loading(0)
        try:
            bot = load_bot(seating.spec)
        except (UnfitBotError, KeyboardInterrupt):
            raise
        except BaseException as failure:
            return describe(failure, seating.spec.source)
        finally:
            heartbeat.loading(NOBODY)
        if bot.prepare:
            bot.prepare(seating.rules, game)
        self._loaded = bot, game, random.Random(f"{seating.seed} {seating.table} {seating.seat}")
        return None

    def choose(self, heartbeat: Heartbeat, seating: SeatRequest, state: State) -> int | str:
        # A worker that was killed from outside has been replaced by an empty one.
        if not self._loaded and (failure := self.load(heartbeat, seating)):
            return failure
        assert self._loaded
        bot, game, rng = self._loaded
        engine = make_engine(game)  # native, for bots that search
        view, actions = engine.view(state[:], rng), engine.actions(state)
        heartbeat.words[CALLS] += 1
        heartbeat.words[SEAT] = 0
        try:
            if bot.start_game and not self._started:
                self._started = True
                bot.start_game()
            return chosen(bot.choose(view, actions), actions)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if is_fault_of_the_rules(error):
                raise
            return describe(error, seating.spec.source)
