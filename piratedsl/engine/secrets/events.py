"""The history of a round, as a bot reads it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from attrs import frozen

from piratedsl.engine.actions import Action, action_for
from piratedsl.engine.secrets.mask import event_words
from piratedsl.engine.state import State, from_words, read
from piratedsl.ir import code, dice
from piratedsl.ir.code import NOBODY
from piratedsl.ir.game import Game, to_python
from piratedsl.ir.secrets import Entry

Words = tuple[int, ...]


@frozen
class Event:
    """A roll, a draw, a choice or a reveal. What is hidden from the one who looks is `None`."""

    kind: str  # "roll", "draw", "choice" or "reveal"
    seat: int | None  # who chose, or whose the state is
    action: Action | None = None  # of a choice
    name: str = ""  # of the state that was rolled, drawn from or revealed
    value: Any = None  # the faces that came up, or what was revealed
    key: Any = None  # which entry of a table was revealed


def round_events(game: Game, seen: State) -> tuple[Event, ...]:
    """`seen` is a masked state."""
    assert game.secrets
    history, viewer = game.secrets.history, read(game, seen, game.secrets.viewer)
    if read(game, seen, history.length) > history.room:
        raise history.full.error()
    firsts = list(event_words(game, seen))[read(game, seen, history.round_start) :]
    runs: list[list[Words]] = []
    for entry in (tuple(seen[first : first + history.width]) for first in firsts):
        if runs and runs[-1][0][: Entry.MOVE] == entry[: Entry.MOVE] and one_by_one(game, entry):
            runs[-1].append(entry)
        else:
            runs.append([entry])
    return tuple(_event(game, tuple(run), not run[0][Entry.HIDDEN_FROM] & viewer) for run in runs)


def one_by_one(game: Game, entry: Sequence[int]) -> code.OneByOne | None:
    """If an entry is one die of a draw, or of a roll of dice with kinds."""
    stop = game.program[entry[Entry.SOURCE]].exit if entry[Entry.SOURCE] >= 0 else None
    return stop.one_by_one if isinstance(stop, code.Roll) else None


@lru_cache(maxsize=4096)  # a bot reads each event again at every later decision
def _event(game: Game, run: tuple[Words, ...], shown: bool) -> Event:
    assert game.secrets
    entry = run[0]
    source, seat, move = entry[Entry.SOURCE], entry[Entry.SEAT], entry[Entry.MOVE :]
    if source < 0:
        secret = list(game.secrets.hidden_from)[~source]
        seat, offset = divmod(seat, secret.length)
        key = secret.keys and to_python(secret.keys.type, secret.keys.low + offset)
        value = to_python(secret.type, from_words(move[1:])) if shown else None
        return Event("reveal", None if seat == NOBODY else seat, None, secret.name, value, key)
    stop = game.program[source].exit
    if isinstance(stop, code.Roll):
        how, faces = stop.one_by_one, None
        if shown:
            bag = dice.pack(die[Entry.MOVE + 1] for die in run) if how else from_words(move[1:])
            faces = game.dice_set.unpacked(bag) if game.dice_set else dice.faces(bag)
        kind = "draw" if how and how.is_draw else "roll"
        return Event(kind, None if seat == NOBODY else seat, None, stop.label, faces)
    return Event("choice", seat, action_for(game, move) if shown else None)
