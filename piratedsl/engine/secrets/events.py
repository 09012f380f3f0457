"""The history of a round, as a bot reads it."""

from typing import Any

from attrs import frozen

from piratedsl.engine.actions import Action, action_for
from piratedsl.engine.secrets.mask import event_words
from piratedsl.engine.state import State, from_words, read
from piratedsl.ir import code
from piratedsl.ir.code import NOBODY
from piratedsl.ir.game import Game, to_python
from piratedsl.ir.secrets import Entry


@frozen
class Event:
    """A roll, a choice or a reveal. What is hidden from the one who looks is `None`."""

    kind: str  # "roll", "choice" or "reveal"
    seat: int | None  # who chose, or whose the state is
    action: Action | None = None  # of a choice
    name: str = ""  # of the state that was rolled or revealed
    value: Any = None  # the faces that came up, or what was revealed
    key: Any = None  # which entry of a table was revealed


def round_events(game: Game, seen: State) -> tuple[Event, ...]:
    """`seen` is a masked state."""
    assert game.secrets
    history, viewer = game.secrets.history, read(game, seen, game.secrets.viewer)
    if read(game, seen, history.length) > history.room:
        raise history.full.error()
    firsts = list(event_words(game, seen))[read(game, seen, history.round_start) :]
    entries = (seen[first : first + history.width] for first in firsts)
    return tuple(_event(game, entry, not entry[Entry.HIDDEN_FROM] & viewer) for entry in entries)


def _event(game: Game, entry: State, shown: bool) -> Event:
    assert game.secrets
    source, seat, move = entry[Entry.SOURCE], entry[Entry.SEAT], entry[Entry.MOVE :]
    if source < 0:
        secret = list(game.secrets.hidden_from)[~source]
        seat, offset = divmod(seat, secret.length)
        key = secret.keys and to_python(secret.keys.type, secret.keys.low + offset)
        value = to_python(secret.type, from_words(move[1:])) if shown else None
        return Event("reveal", None if seat == NOBODY else seat, None, secret.name, value, key)
    stop = game.program[source].exit
    if isinstance(stop, code.Roll):
        faces = to_python(stop.outcome.type, from_words(move[1:])) if shown else None
        return Event("roll", None if seat == NOBODY else seat, None, stop.label, faces)
    return Event("choice", seat, action_for(game, move) if shown else None)
