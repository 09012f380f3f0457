"""What every engine does, and the plain way to play games with one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from attrs import define, field, frozen
from numpy.typing import NDArray

from piratedsl.diagnostics import is_fault_of_the_rules
from piratedsl.engine import dice_streams
from piratedsl.engine.actions import Action, Move, chosen, move_of
from piratedsl.engine.dice_streams import Key
from piratedsl.engine.stand_off import LAST_STEP, StalledError, Watch, judge
from piratedsl.engine.state import State, blank, read, to_words
from piratedsl.engine.state import Stop as Stop
from piratedsl.engine.view import View, ViewSource, argument_values, view_class, views_around
from piratedsl.errors import PirateError
from piratedsl.ir import dice
from piratedsl.ir.code import Roll
from piratedsl.ir.game import STEPS, Game, Probe

if TYPE_CHECKING:
    from piratedsl.engine.position import Position

FAULTED = -1  # in place of a place
CALLS, WAITING_FOR, DEAL = range(3)  # the words of a heartbeat
Buffer: TypeAlias = Any  # anything writable with the buffer protocol
_SAMPLE_GAMES = 4


class ImpureBotError(PirateError):
    """A `@pure` bot gave two answers to one view."""


@frozen
class Seat:
    """A bot at the table. A `pure_key` names the answers that may be remembered for it."""

    choose: Callable[[View, Sequence[Action]], object]
    rng: Random = field(factory=lambda: Random(0))
    pure_key: str | None = None


@frozen
class Fault:
    deal: int
    error: BaseException


@frozen
class Outcomes:
    """By game and seat. A place counts the seats that did better; a faulted seat has none."""

    places: NDArray[np.int8]
    results: NDArray[np.int64]  # the first ranking value
    faults: dict[int, Fault]  # each seat's first
    stand_offs: list[int] = field(factory=list)  # their deals; their results are all 0


@frozen
class Choice:
    seat: int
    action: Action
    by_stand_in: bool


@define
class Trace:
    """One game: the faces of each roll and each choice among several actions, in order."""

    events: list[tuple[int, ...] | Choice] = field(factory=list)
    faults: dict[int, Fault] = field(factory=dict)
    places: tuple[int, ...] = ()
    results: tuple[int, ...] = ()
    stand_off: bool = False


def shared_places(seats: int, faulted: Collection[int]) -> tuple[int, ...]:
    """The places after a stand-off."""
    return tuple(FAULTED if seat in faulted else 0 for seat in range(seats))


@frozen
class Bots:
    """The bots of one game, as Python asks them."""

    engine: "Engine"
    seats: Sequence[Seat]
    deal: int
    signal: memoryview  # the words of a heartbeat
    faults: dict[int, Fault]

    def ask(self, state: State, actions: Sequence[Action]) -> int | None:
        """The index of the action that the deciding seat's bot takes, or None if it faults."""
        actor = self.engine.actor(state)
        seat = self.seats[actor]
        view = self.engine.view(state, seat.rng)
        self.signal[CALLS], self.signal[WAITING_FOR] = self.signal[CALLS] + 1, actor
        try:
            return chosen(seat.choose(view, actions), actions)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if is_fault_of_the_rules(error):
                raise
            self.faults[actor] = Fault(self.deal, error)
            return None
        finally:
            self.signal[WAITING_FOR] = -1

    def stand_off(self, watch: Watch, state: State) -> bool:
        """Whether a game that the watch has stopped ends here. Raises for a lone staller."""
        if not watch.is_stuck(state):
            return False
        playing = [seat for seat in range(len(self.seats)) if seat not in self.faults]
        late = state[STEPS] >= LAST_STEP
        ruling = judge(self.engine, state, playing, self.ask, repeated=not late)
        if late and (stallers := [seat for seat in ruling.stallers if seat not in self.faults]):
            raise StalledError(stallers)
        return ruling.stand_off


class Engine(ABC):
    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def advance(self, state: State, rolls: bool = True) -> Stop:
        """Plays on to a choice among several actions, the end, or if not `rolls` a roll."""

    @abstractmethod
    def actions(self, state: State) -> tuple[Action, ...]:
        """The legal actions at a decision."""

    @abstractmethod
    def dice_to_roll(self, state: State) -> int:
        """How many dice a roll is waiting for."""

    @abstractmethod
    def scores(self, state: State) -> list[tuple[int, ...]]:
        """Each seat's ranking values, once the game is over."""

    @abstractmethod
    def observe(self, state: State, probe: Probe, seat: int, arguments: Sequence[int] = ()) -> Any:
        """What a view shows."""

    def start(self, key: Key, deal: int = 0, origin: "State | None" = None) -> State:
        """A new game, or a copy of `origin`, with the dice of a deal."""
        state = origin[:] if origin else blank(self.game.state_words)
        dice_streams.deal_into(state, key, deal)
        return state

    def actor(self, state: State) -> int:
        return read(self.game, state, self.game.actor)

    def pending_roll(self, state: State) -> Roll:
        roll = self.game.program[state[0]].exit
        assert isinstance(roll, Roll)
        return roll

    def take(self, state: State, move: Move) -> None:
        for position, word in enumerate(move):
            state[position] = word

    def roll(self, state: State, faces: Sequence[int] | None = None) -> tuple[int, ...]:
        """Makes the roll that is waiting, with the given faces or else with the state's dice."""
        roll = self.pending_roll(state)
        if faces is None:
            faces = dice_streams.roll(state, self.dice_to_roll(state), roll.sides)
        self.take(state, (roll.target, *to_words(dice.pack(faces), self.game.dice_words)))
        return tuple(sorted(faces))

    def places(self, state: State, faulted: Collection[int] = ()) -> tuple[int, ...]:
        signs = [1 if lowest else -1 for lowest in self.game.lowest_first]
        keys = [[s * x for s, x in zip(signs, row, strict=True)] for row in self.scores(state)]
        rivals = [key for seat, key in enumerate(keys) if seat not in faulted]
        return tuple(
            FAULTED if seat in faulted else sum(rival < key for rival in rivals)
            for seat, key in enumerate(keys)
        )

    def view(self, state: State, rng: Random, seat: int | None = None) -> View:
        """The view of a seat, or of whoever is deciding, which follows the state as it changes."""
        return views_around(self._view_classes, _StateSource(self, state, rng, seat))[0]

    def play(
        self, seats: Sequence[Seat], key: Key, deals: range, heartbeat: Buffer = None
    ) -> Outcomes:
        """One game for each deal. A bot that faults loses, and a stand-in finishes for it."""
        return self._outcomes([self.trace(seats, key, deal, heartbeat) for deal in deals], deals)

    def playouts(self, origin: State, key: Key, count: int) -> Outcomes:
        """Finishes a game many times with random choices."""
        deals = range(count)
        return self._outcomes([self._finish(self.start(key, n, origin), n) for n in deals], deals)

    def trace(self, seats: Sequence[Seat], key: Key, deal: int, heartbeat: Buffer = None) -> Trace:
        return self._finish(self.start(key, deal), deal, seats, heartbeat)

    def retrace(self, seats: Sequence[Seat], key: Key, last_step: int) -> Trace:
        """A game that has been judged already. If it reaches `last_step`, it is a stand-off."""
        return self._finish(self.start(key), 0, seats, last_step=last_step)

    def decisions_per_game(self) -> float:
        """A rough figure from random play, which depends on the rules alone."""
        games = (self._finish(self.start((0, 0), deal), deal) for deal in range(_SAMPLE_GAMES))
        return sum(isinstance(e, Choice) for game in games for e in game.events) / _SAMPLE_GAMES

    def _finish(
        self,
        state: State,
        deal: int,
        seats: Sequence[Seat] = (),
        heartbeat: Buffer = None,
        last_step: int | None = None,
    ) -> Trace:
        trace = Trace()
        signal = memoryview(blank(3) if heartbeat is None else heartbeat).cast("B").cast("q")
        signal[WAITING_FOR], signal[DEAL] = -1, deal
        bots, watch = Bots(self, seats, deal, signal, trace.faults), Watch.begin(self.game)
        while (stop := self.advance(state, rolls=False)) != Stop.OVER:
            if stop == Stop.ROLL:
                trace.events.append(self.roll(state))
                continue
            if last_step is not None:
                trace.stand_off = state[STEPS] >= last_step
            elif seats and watch.sample(state):
                trace.stand_off = bots.stand_off(watch, state)
            if trace.stand_off:
                trace.places = shared_places(len(seats), trace.faults)
                trace.results = (0,) * len(seats)
                return trace
            actor, actions = self.actor(state), self.actions(state)
            answer = bots.ask(state, actions) if seats and actor not in trace.faults else None
            index = dice_streams.random_choice(state, len(actions)) if answer is None else answer
            trace.events.append(Choice(actor, actions[index], answer is None))
            self.take(state, move_of(actions[index]))
        trace.places = self.places(state, trace.faults)
        trace.results = tuple(scores[0] for scores in self.scores(state))
        return trace

    def _outcomes(self, games: list[Trace], deals: range) -> Outcomes:
        shape = (len(games), self.game.seats)
        places = np.array([game.places for game in games], np.int8).reshape(shape)
        results = np.array([game.results for game in games], np.int64).reshape(shape)
        faults = {seat: fault for game in reversed(games) for seat, fault in game.faults.items()}
        stand_offs = [deal for deal, game in zip(deals, games, strict=True) if game.stand_off]
        return Outcomes(places, results, faults, stand_offs)

    @cached_property
    def _view_classes(self) -> list[type[View]]:
        def shifted(offset: int) -> Callable[[Probe], Callable[..., object]]:
            return lambda probe: lambda view, *given: view._source.observe(probe, offset, given)

        return [view_class(self.game, shifted(offset)) for offset in range(self.game.seats)]


@frozen
class _StateSource(ViewSource):
    engine: Engine
    followed: State
    own_rng: Random
    seat: int | None

    def observe(self, probe: Probe, offset: int, given: tuple[object, ...]) -> object:
        game = self.engine.game
        seat = self.engine.actor(self.followed) if self.seat is None else self.seat
        arguments = argument_values(game, probe, given) if probe.arguments else ()
        return self.engine.observe(self.followed, probe, (seat + offset) % game.seats, arguments)

    def rng(self) -> Random:
        return self.own_rng

    def state(self, words_read: object) -> State:
        return self.followed

    def fork(self) -> "Position":
        from piratedsl.engine.position import fork  # a position has views, and a view has forks

        return fork(self.engine, self.followed, self.own_rng)
