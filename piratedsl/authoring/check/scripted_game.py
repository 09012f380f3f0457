"""A game played from a script, which can be looked at as it stood after each line."""

from collections.abc import Sequence
from random import Random

from attrs import define

from piratedsl.diagnostics import GameError
from piratedsl.engine.actions import Action
from piratedsl.engine.state import State, Stop, write
from piratedsl.engine.view import View
from piratedsl.ir.code import Note, Variable
from piratedsl.ir.game import Game
from piratedsl.records.action_text import matching
from piratedsl.records.narrator import Narrator
from piratedsl.records.steps import shown


@define
class Moment:
    """Where a roll or an action has led: the next roll or action, or the close of the turn.

    If the turn closes the round or the game, their end rules have run too.
    """

    seat: int  # who rolled or acted
    forced: Action | None = None  # the action, if it was taken without asking
    state: "State | None" = None
    legal: Sequence[Action] = ()
    settled: bool = False


class _Watcher(Narrator):
    def __init__(self, game: Game) -> None:
        super().__init__(game, [f"seat {seat}" for seat in range(game.seats)])
        self.moments = [Moment(0)]
        self.last_write: tuple[Variable, int, int] | None = None

    def settle(self, legal: Sequence[Action] = ()) -> None:
        if not (moment := self.moments[-1]).settled:
            moment.state, moment.legal, moment.settled = self.state[:], legal, True

    def noted(self, note: Note, state: State) -> None:
        super().noted(note, state)
        moment = self.moments[-1]
        if note.kind in ("turn end", "round end") and not moment.settled:
            moment.state = state[:]
        elif note.kind in ("turn start", "round start") and moment.state:
            moment.settled = True

    def changed(self, variable: Variable, index: int, old: int, new: int) -> None:
        super().changed(variable, index, old, new)
        self.last_write = variable, index, old

    def forced(self, seat: int, action: Action) -> None:
        super().forced(seat, action)
        self.settle([action])
        self.moments.append(Moment(seat, action))


class ScriptedGame:
    def __init__(self, game: Game) -> None:
        self.narrator = _Watcher(game)
        self._advance()

    @property
    def moment(self) -> Moment:
        return self.narrator.moments[0]

    def roll(self, faces: Sequence[int]) -> None:
        self.narrator.roll(faces)
        self.narrator.moments = [Moment(self.narrator.turn or 0)]
        self._advance()

    def choose(self, action: Action) -> None:
        self.narrator.moments = [Moment(self.narrator.engine.actor(self.narrator.state))]
        self.narrator.choose(action)
        self._advance()

    def pass_forced(self, words: Sequence[str]) -> bool:
        """A script may spell out an action that was taken without asking."""
        for passed, moment in enumerate(self.narrator.moments):
            if passed and moment.forced and matching(words, [moment.forced]):
                del self.narrator.moments[:passed]
                return True
        return False

    def view(self, seat: int) -> View:
        assert self.moment.state
        return self.narrator.engine.view(self.moment.state, Random(0), seat)

    def fact(self, name: str, seat: int) -> str:
        """The value of a name in words, if it has one."""
        game = self.narrator.game
        probe = game.probes.get(name)
        if name not in game.constants and (not probe or probe.arguments):
            return ""
        try:
            value = getattr(self.view(seat), name)
        except GameError:
            return ""
        return f"{name} is {list(value) if isinstance(value, tuple) else shown(value)}"

    def _advance(self) -> None:
        watcher = self.narrator
        self.stop = watcher.advance()
        moment = watcher.moments[-1]
        lifted = self.stop == Stop.ROLL and not moment.settled
        watcher.settle(watcher.engine.actions(watcher.state) if self.stop == Stop.DECISION else ())
        if lifted and moment.state and watcher.last_write:
            write(watcher.game, moment.state, *watcher.last_write)  # the dice about to be rolled
