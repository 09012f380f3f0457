"""Plays one game on the interpreter, as it is told to, and says what happens."""

from collections import Counter
from collections.abc import Collection, Sequence

from attrs import define, field

from piratedsl.diagnostics import GameError
from piratedsl.engine.actions import Action, move_of
from piratedsl.engine.backends import interpreter_for
from piratedsl.engine.dice_streams import Key
from piratedsl.engine.interpreter import Listener
from piratedsl.engine.position import fork
from piratedsl.engine.state import State, Stop, read
from piratedsl.ir import code
from piratedsl.ir.code import Note, Variable
from piratedsl.ir.game import Game
from piratedsl.records.action_text import spelt
from piratedsl.records.record import Outcome
from piratedsl.records.state_tracker import StateTracker, is_shown
from piratedsl.records.steps import Change, Dice, Snapshot, Step, shown
from piratedsl.text import printable

_CLOSINGS = {1: "the round ends", 2: "the game ends"}


@define
class _Draft:
    """The step whose changes are still coming in."""

    kind: str
    heading: str
    seat: int | None
    rule: str = ""
    dice: tuple[int, ...] = ()
    remarks: list[str] = field(factory=list)
    forced: bool = False


class Narrator(Listener):
    """Call `advance`, then `roll` or `choose` as it asks, and so on. `steps` grows meanwhile."""

    def __init__(self, game: Game, names: Sequence[str], key: Key = (0, 0), deal: int = 0) -> None:
        self.game, self.names = game, told_apart(names)
        self.engine = interpreter_for(game, fork, self)
        self.state = self.engine.start(key, deal)
        self.steps: list[Step] = []
        self.faulted: set[int] = set()
        self.turns_ended = self.round = 0
        self.turn: int | None = None  # whose it is
        self._tracker = StateTracker(game, self.names)
        self._draft: _Draft | None = _Draft("start", f"{game.name}: {', '.join(self.names)}", None)
        self._rule = self._action = ""
        self._does_nothing = False  # so far, the effect that is running

    def advance(self) -> Stop:
        """Plays on to a roll, a choice or the end. An error in the rules is told, and raised."""
        try:
            stop = self.engine.advance(self.state, rolls=False)
        except GameError as failure:
            self.tell("error", f"The rules break down here.\n{failure}")
            raise
        if stop == Stop.ROLL:
            self._lifted = self._tracker.undo()  # the dice stay in sight until they land
        self._close()
        return stop

    def roll(self, faces: Sequence[int | str] | None = None) -> tuple[int, ...]:
        """With no faces, the dice of the key."""
        variable, index = self._lifted
        seat = index // variable.length if variable.scope == "player" else self.turn
        faces = self.engine.roll(self.state, faces)
        heading = f"{'the table' if seat is None else self.names[seat]} rolls {Dice(faces)}"
        self._open(_Draft("roll", heading, seat, self._rule or self._action, faces))
        return faces

    def choose(self, action: Action) -> None:
        seat = self.engine.actor(self.state)
        self._announce(seat, action, " (by a stand-in)" if seat in self.faulted else "")
        self.engine.take(self.state, move_of(action))

    def fault(self, seat: int, cause: str = "") -> None:
        self.faulted.add(seat)
        said = f"{self.names[seat]} faults and loses. A stand-in plays on at random.\n{cause}"
        self.tell("fault", said.rstrip(), seat)

    def finish(self) -> Outcome:
        results = tuple(scores[0] for scores in self.engine.scores(self.state))
        outcome = Outcome(self.engine.places(self.state, self.faulted), results)
        self.tell("end", _verdict(self.game, self.names, outcome, self.faulted))
        return outcome

    def stand_off(self) -> None:
        sharing = [name for seat, name in enumerate(self.names) if seat not in self.faulted]
        self.tell("end", f"A stand-off: {' and '.join(sharing)} share the win.")

    def tell(self, kind: str, text: str, seat: int | None = None) -> None:
        self._open(_Draft(kind, text, seat))
        self._close()

    def snapshot(self) -> Snapshot:
        return self._tracker.snapshot(in_turn=self.turn is not None)

    def noted(self, note: Note, state: State) -> None:
        if self._does_nothing and self._draft:
            self._draft.remarks.append("the turn ends")  # the one step that writes nothing
        self._does_nothing = note.kind == "effect" and bool(note.rule)
        if note.kind == "effect":
            self._start_effect(note.rule)
            return
        self._close()
        if note.kind == "round start":
            self.round = read(self.game, state, self.game.round)
            self._open(_Draft("round", f"Round {self.round}", None))
        elif note.kind == "turn start":
            self.turn = read(self.game, state, self.game.turn_seat)
            self._open(_Draft("turn", f"{self.names[self.turn]} to play", self.turn))
        elif note.kind == "turn end":
            self.turn, self.turns_ended = None, self.turns_ended + 1

    def changed(self, variable: Variable, index: int, old: int, new: int) -> None:
        if variable.name != "temporary" or variable.scope != "engine":
            self._does_nothing = False
        if is_shown(variable):
            self._tracker.write(variable, index, new, self._is_unrolled(variable, new))
        elif self._draft and new > old and variable.name in ("closing", "again"):
            again = variable.name == "again"
            self._draft.remarks.append("another turn follows" if again else _CLOSINGS[new])

    def forced(self, seat: int, action: Action) -> None:
        self._announce(seat, action, " (no choice)", forced=True)

    def _announce(self, seat: int, action: Action, how: str, forced: bool = False) -> None:
        self._action = action.name
        heading = f"{self.names[seat]}: {spelt(action)}{how}"
        self._open(_Draft("choice", heading, seat, action.name, forced=forced))

    def _start_effect(self, rule: str) -> None:
        self._rule, draft = rule, self._draft
        if rule or draft is None or draft.kind in ("roll", "rule"):
            name = rule or self._action
            if not (draft and draft.kind == "rule" and draft.rule == name):
                self._open(_Draft("rule", name, self.turn, name))

    def _is_unrolled(self, variable: Variable, value: int) -> bool:
        """Dice such as `5 d 6` are stored as ones, so look at what the block writes."""
        if not variable.sides or not 0 < value <= 0xFF:
            return False
        if self._draft and self._draft.kind in ("start", "round", "turn"):
            return True
        writes = (s for s in self.game.program[self.state[0]].steps if isinstance(s, code.Set))
        return any(
            write.value == code.Const(value, is_dice=True)
            or (isinstance(write.value, code.Op) and write.value.name == "ones")
            for write in writes
            if write.target.variable is variable
        )

    def _open(self, draft: _Draft) -> None:
        self._close()
        self._draft = draft

    def _close(self) -> None:
        draft, self._draft = self._draft, None
        changes = self._tracker.take_changes()
        if draft is None or (draft.kind == "rule" and not changes and not draft.remarks):
            return
        if draft.kind in ("start", "round", "turn"):
            changes = ()
        text = printable(self._sentence(draft, changes))
        about = (self.round, draft.seat, draft.rule, draft.dice)
        self.steps.append(Step(draft.kind, text, *about, changes, self.snapshot(), draft.forced))

    def _sentence(self, draft: _Draft, changes: Sequence[Change]) -> str:
        news = [c for c in changes if not (draft.kind == "roll" and c.new == Dice(draft.dice))]
        details = ", ".join([*(self._said(change, draft) for change in news), *draft.remarks])
        joint = ": " if draft.kind == "rule" else "; "
        return draft.heading + (joint + details if details else "")

    def _said(self, change: Change, draft: _Draft) -> str:
        is_own = change.seat is None or change.seat == draft.seat
        name = change.name if is_own else f"{change.name} of {self.names[change.seat or 0]}"
        if isinstance(change.new, Dice):
            return f"{name} is {change.new}"
        return f"{name} {shown(change.old)} -> {shown(change.new)}"


def told_apart(names: Sequence[str]) -> tuple[str, ...]:
    counts = Counter(names)
    return tuple(
        f"{name} (seat {seat})".strip() if counts[name] > 1 or not name else name
        for seat, name in enumerate(names)
    )


def _verdict(game: Game, names: Sequence[str], outcome: Outcome, faulted: Collection[int]) -> str:
    if game.solo:
        return f"Game over. {game.result_name}: {outcome.results[0]}" + " (faulted)" * len(faulted)
    winners = " and ".join(names[seat] for seat in outcome.winners) or "Nobody"
    ranked = sorted(range(game.seats), key=lambda seat: (seat in faulted, outcome.places[seat]))
    results = (f"{names[s]} {outcome.results[s]}{' (faulted)' * (s in faulted)}" for s in ranked)
    verb = "share the win" if len(outcome.winners) > 1 else "wins"
    return f"{winners} {verb}. {game.result_name}: {', '.join(results)}"
