"""What is kept of a game: who sat where, the faces rolled, the choices and the faults."""

from collections.abc import Mapping, Sequence

from attrs import field, frozen

from piratedsl.diagnostics import Where
from piratedsl.engine.outcomes import FAULTED, Choice, Trace
from piratedsl.engine.waiting_roll import Drawn, Faces
from piratedsl.language.rules import Rules
from piratedsl.records.action_text import faces_spelt, spelt


@frozen
class Rolled:
    """The faces of a roll, or what a blind draw gave. A die that has a kind is spelt out."""

    faces: tuple[int | str, ...]
    where: Where | None = field(default=None, eq=False, repr=False)
    is_draw: bool = False

    @staticmethod
    def of(faces: Faces) -> "Rolled":
        return Rolled(faces_spelt(map(str, faces)), is_draw=isinstance(faces, Drawn))


@frozen
class Chose:
    """A choice among several actions. An only legal action is not recorded."""

    seat: int
    move: str
    where: Where | None = field(default=None, eq=False, repr=False)


@frozen
class Faulted:
    """From here on a stand-in chooses for the seat."""

    seat: int
    where: Where | None = field(default=None, eq=False, repr=False)


Event = Rolled | Chose | Faulted


@frozen
class Outcome:
    """By seat. A place counts the seats that did better, and a faulted seat has `FAULTED`."""

    places: tuple[int, ...]
    results: tuple[int, ...]
    where: Where | None = field(default=None, eq=False, repr=False)

    @property
    def winners(self) -> list[int]:
        return [seat for seat, place in enumerate(self.places) if place == 0]


@frozen
class RecordedGame:
    """One game at one table. With no outcome it was left unfinished, or was a stand-off."""

    names: tuple[str, ...]
    players: int  # at all tables
    table: int  # from 1
    events: tuple[Event, ...]
    outcome: Outcome | None
    faults: Mapping[int, str] = field(factory=dict)  # what went wrong, by seat
    stand_off: bool = False

    @staticmethod
    def from_trace(
        trace: Trace,
        names: Sequence[str],
        players: int | None = None,
        table: int = 1,
        faults: Mapping[int, str] | None = None,
    ) -> "RecordedGame":
        """`faults` words the faults. A seat that it leaves out is only said to have faulted."""
        losers = (seat for seat, place in enumerate(trace.places) if place == FAULTED)
        faulted = {*trace.faults, *losers}
        texts = {seat: text for seat, text in (faults or {}).items() if seat in faulted}
        events: list[Event] = []
        for event in trace.events:
            if not isinstance(event, Choice):
                events.append(Rolled.of(event))
                continue
            if event.by_stand_in and event.seat in faulted:
                faulted.remove(event.seat)
                events.append(Faulted(event.seat))
            events.append(Chose(event.seat, spelt(event.action)))
        events += map(Faulted, sorted(faulted))
        ranked = trace.places and not trace.stand_off
        outcome = Outcome(tuple(trace.places), tuple(trace.results)) if ranked else None
        seating = tuple(names), players or len(names), table
        return RecordedGame(*seating, tuple(events), outcome, texts, trace.stand_off)


@frozen
class Record:
    """Games, with the rules that they were played by."""

    rules: Rules
    games: tuple[RecordedGame, ...] = field(converter=tuple[RecordedGame, ...])
