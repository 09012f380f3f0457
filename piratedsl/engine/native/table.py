"""Runs the native loop: the memory that it works in, and the Python side of asking bots."""

import ctypes
from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from random import Random

import numpy as np
from attrs import frozen

from piratedsl.engine import streams
from piratedsl.engine.actions import Action, chosen
from piratedsl.engine.base import (
    WAITING_FOR,
    Bots,
    BrokenPromise,
    Buffer,
    Engine,
    Fault,
    Outcomes,
    Seat,
    shared_places,
)
from piratedsl.engine.native import records, shortcut
from piratedsl.engine.native.machine import Machine, Words, address_of
from piratedsl.engine.native.program import DIGEST
from piratedsl.engine.native.readings import Readings
from piratedsl.engine.native.records import Chair, Menu, Run
from piratedsl.engine.position import Position, fork
from piratedsl.engine.stand_off import WATCH_WORDS, Watch
from piratedsl.engine.state import State, blank
from piratedsl.engine.streams import Key
from piratedsl.engine.view import View, ViewSource, WordsRead, views_around
from piratedsl.language.diagnostics import is_fault_of_the_rules

_EARLY_CHECKS = 500


class Table:
    """Plays with random choices. Only one run can use a table at a time."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.run, self.moves = Words(Run.WATCH + WATCH_WORDS), machine.output()
        self.state, self._no_beacon = blank(machine.game.state_words), blank(3)
        self._set(
            STATE=address_of(self.state),
            MOVES=self.moves.address,
            BEACON=address_of(self._no_beacon),
            NO_BOTS=1,
            UNWATCHED=1,
        )

    def play_from(self, origin: State, key: Key, deals: range) -> Outcomes:
        shape = (len(deals), self.machine.game.seats)
        outcomes = Outcomes(np.empty(shape, np.int8), np.empty(shape, np.int64), {})
        self._set(
            ORIGIN=address_of(origin),
            KEY0=streams.signed(key[0]),
            KEY1=streams.signed(key[1]),
            FIRST_DEAL=deals.start,
            DEAL_STEP=deals.step,
            GAME=0,
            GAMES=len(deals),
            PLACES=outcomes.places.ctypes.data,
            RESULTS=outcomes.results.ctypes.data,
        )
        if status := self._play(deals, outcomes):
            self.machine.fail(status)
        return outcomes

    def _play(self, deals: range, outcomes: Outcomes) -> int:
        return self.machine.play(self.run.address, 0)

    def _set(self, **words: int) -> None:
        for name, word in words.items():
            self.run.words[Run[name]] = word


class BotTable(Table):
    """Plays with bots, and remembers the answers of the pure ones for as long as it lives."""

    ends_stand_offs = True

    def __init__(self, engine: Engine, machine: Machine) -> None:
        super().__init__(machine)
        self.engine = engine
        self._items, self._trail = machine.output(), Words(2 * (records.TRAIL_LIMIT + 1))
        self._menus, self._memo = (
            Words(records.MENU_SLOTS * len(Menu)),
            Words(2 * records.MEMO_MOST_SLOTS),
        )
        self._on_menus: dict[int, tuple[tuple[Action, ...], State]] = {}
        self._habits: dict[str | None, tuple[int, int]] = {}  # early checks left, probes read
        self._seats: Sequence[Seat] = ()
        self._chairs: list[memoryview] = []
        self._beacon = memoryview(self._no_beacon)
        self._callbacks = {"LOAD_MENU": self._load_menu, "RESOLVE": chosen, "FAIL": machine.fail}
        self._set(
            NO_BOTS=0,
            UNWATCHED=not self.ends_stand_offs,
            ITEMS=self._items.address,
            TRAIL=self._trail.address,
            MENUS=self._menus.address,
            MEMO=self._memo.address,
            MEMO_MASK=records.MEMO_FIRST_SLOTS - 1,
            FALSE=id(False),
            TRUE=id(True),
            **{name: id(callback) for name, callback in self._callbacks.items()},
        )

    @cached_property
    def readings(self) -> Readings:
        return Readings(self.machine, self.run, self._items, owner=self)

    def play(self, seats: Sequence[Seat], key: Key, deals: range, beacon: Buffer) -> Outcomes:
        assert len(seats) == self.machine.game.seats
        views = [views_around(self.readings.view_classes, _Source(self, s.rng))[0] for s in seats]
        self._seats = seats
        chairs = blank(len(seats) * Chair.SIZE)
        self._chairs = [memoryview(chairs)[number * Chair.SIZE :] for number in range(len(seats))]
        for number, (seat, view) in enumerate(zip(seats, views, strict=True)):
            self._seat(number, seat, view)
        shared = self._no_beacon if beacon is None else beacon
        with memoryview(shared).cast("B").cast("q") as self._beacon:
            self._beacon[WAITING_FOR] = -1
            address = ctypes.addressof((ctypes.c_int64 * 3).from_buffer(self._beacon))
            self._set(SEATS=address_of(chairs), BEACON=address)
            try:
                return self.play_from(blank(len(self.state)), key, deals)
            finally:
                for seat, chair in zip(seats, self._chairs, strict=True):
                    self._habits[seat.pure_key] = (
                        chair[Chair.EARLY_CHECKS],
                        chair[Chair.PROBES_READ],
                    )

    def _seat(self, number: int, seat: Seat, view: View) -> None:
        chair = self._chairs[number]
        chair[Chair.CHOOSE], chair[Chair.VIEW] = id(seat.choose), id(view)
        chair[Chair.MEMO_ROOT] = memo_root(seat.pure_key)
        checks, probes = self._habits.get(seat.pure_key, (_EARLY_CHECKS, 0))
        chair[Chair.EARLY_CHECKS] = checks
        chair[Chair.PROBES_READ] = chair[Chair.SHORTCUT_PROBES] = probes
        if checks <= 0 and (slots := shortcut.slots_for(self.machine.game, probes, number)):
            chair[Chair.SHORTCUT_ROOT] = memo_root(repr((seat.pure_key, number, slots)))
            chair[Chair.SHORTCUT_SLOTS : Chair.SIZE] = array("q", slots)

    def _play(self, deals: range, outcomes: Outcomes) -> int:
        resuming = 0
        while True:
            try:
                if (status := self.machine.play(self.run.address, resuming)) <= 0:
                    return status
                if status == records.WATCHED:
                    resuming = not self._ends_in_stand_off(deals, outcomes)
                    continue
                message = "it is marked @pure, but gave two different answers to the same view"
                error: BaseException = BrokenPromise(message)
            except KeyboardInterrupt:
                raise
            except BaseException as raised:
                if self._beacon[WAITING_FOR] < 0:
                    raise  # it did not come from a bot
                if is_fault_of_the_rules(raised):
                    self._beacon[WAITING_FOR] = -1
                    raise
                error = raised
            seat, resuming = self.engine.actor(self.state), 1
            self._beacon[WAITING_FOR] = -1
            self._fault(seat, Fault(deals[self.run.words[Run.GAME]], error), outcomes)

    def _fault(self, seat: int, fault: Fault, outcomes: Outcomes) -> None:
        self.run.words[Run.FAULTED] |= 1 << seat
        self._chairs[seat][Chair.SHORTCUT_ROOT] = 0  # it would answer for the stand-in
        outcomes.faults.setdefault(seat, fault)

    def _ends_in_stand_off(self, deals: range, outcomes: Outcomes) -> bool:
        run, game = self.run.words, self.machine.game
        number = run[Run.GAME]
        faults = {s: fault for s, fault in outcomes.faults.items() if run[Run.FAULTED] >> s & 1}
        bots = Bots(self.engine, self._seats, deals[number], self._beacon, faults)
        if not bots.stand_off(Watch(game, run[Run.WATCH :]), self.state):
            for seat, fault in faults.items():
                self._fault(seat, fault, outcomes)
            return False
        outcomes.places[number], outcomes.results[number] = shared_places(game.seats, faults), 0
        outcomes.stand_offs.append(deals[number])
        run[Run.GAME] += 1
        return True

    def _load_menu(self) -> None:
        actions, digest = self.machine.actions(self.moves.words), self.moves.words[DIGEST]
        uses = Counter(action.name for action in actions)
        replies = array("q")
        for action in actions:
            replies.extend((id(action), id(action.name) if uses[action.name] == 1 else 0))
        slot = digest % records.MENU_SLOTS
        self._on_menus[slot] = actions, replies
        menu = self._menus.words[slot * len(Menu) :]
        menu[Menu.DIGEST], menu[Menu.ACTIONS] = digest, id(actions)
        menu[Menu.REPLIES] = address_of(replies)


def memo_root(pure_key: str | None) -> int:
    return 0 if pure_key is None else streams.signed(streams.key_from(pure_key)[0] | 1)


@frozen
class _Source(ViewSource):
    """An answer that rests on chance is never remembered."""

    table: BotTable
    own_rng: Random

    def rng(self) -> Random:
        self.table.readings.forget_this_answer()
        return self.own_rng

    def fork(self) -> Position:
        return fork(self.table.engine, self.table.state, self.rng())

    def state(self, words_read: Mapping[int, WordsRead]) -> State:
        state = self.table.state
        self.table.readings.note_words(words_read[state[0]])  # the legal moves tell the block
        return state
