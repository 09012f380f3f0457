"""What bots do at the decisions of a graph: a chance for each legal action."""

from array import array
from collections.abc import Callable, Sequence

from piratedsl.codegen.structs import address_of
from piratedsl.engine.actions import Action
from piratedsl.engine.factory import native_engine
from piratedsl.engine.state import State
from piratedsl.solver.secrets.machine_code import GameCode

Actions = Sequence[Action]
Mixer = Callable[[State, Actions], Sequence[float]]  # given the state as its seat sees it
Bots = Sequence[Mixer | None]  # by seat


def ask(code: GameCode, bots: Bots, state: State) -> tuple[State, Actions, Sequence[float]]:
    """What the deciding seat sees of a real state, its actions, and its bot's chances."""
    game = code.outline.original
    bot, seen = bots[state[game.slots[game.actor]]], code.seen_by_actor(state)
    assert bot
    actions = native_engine(game).actions(state)
    return seen, actions, bot(seen, actions)


class Answers:
    """The decisions that one seat's bot was asked about, and its chances, all in one row."""

    def __init__(self, code: GameCode) -> None:
        self._code, self._states = code, list[bytes]()
        self.keys, self.chances, self.actions = array("q"), array("d"), list[Actions]()

    def __len__(self) -> int:
        return len(self.keys)

    def add(self, seen: State, actions: Actions, chances: Sequence[float]) -> None:
        code = self._code
        kept = seen[: code.outline.words] if code.is_open(address_of(seen)) else seen
        self._states.append(kept.tobytes().rstrip(b"\0"))
        self.keys.append(code.key(seen))
        self.chances.extend(chances)
        self.actions.append(actions)

    def seen(self, number: int) -> State:
        """As its player saw it. An open decision has no history."""
        size = 8 * self._code.outline.original.state_words
        return array("q", self._states[number].ljust(size, b"\0"))
