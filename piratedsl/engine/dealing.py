"""Deals the unknown afresh: makes up a real state that fits a masked one.

It plays the history again from its checkpoint. What the seat saw is repeated, and what it did
not see is rolled or chosen at random. A try that then looks any different to the seat is dropped.
Only the masked state is read, so the result cannot depend on the real secrets.
"""

from random import Random

from piratedsl.diagnostics import GameError
from piratedsl.engine.actions import move_of
from piratedsl.engine.secrets.mask import event_words
from piratedsl.engine.state import State, Stop, blank, from_words, read, write
from piratedsl.engine.stepper import Stepper
from piratedsl.errors import PirateError
from piratedsl.ir import code, dice
from piratedsl.ir.code import Variable
from piratedsl.ir.secrets import Entry

MOST_TRIES = 20_000


def deal_unknown(engine: Stepper, seen: State, rng: Random) -> State:
    """A state that plays on, with dice of its own, and that masks to `seen`."""
    game, secrets = engine.game, engine.game.secrets
    assert secrets
    history, viewer = secrets.history, read(game, seen, secrets.viewer)
    assert viewer, "only a masked state may be dealt from"
    if read(game, seen, history.length) > history.room:
        raise history.full.error()
    entries = [seen[first : first + history.width] for first in event_words(game, seen)]
    moves = [None if e[Entry.HIDDEN_FROM] & viewer else e[Entry.MOVE :] for e in entries]
    guesses = _with_revealed_rolls(engine, entries, moves)
    for attempt in range(MOST_TRIES):
        key = rng.getrandbits(64), rng.getrandbits(64)
        state = engine.start(key, origin=_checkpoint(engine, seen, viewer, rng))
        try:
            fits = _play_again(engine, state, entries, moves if attempt % 2 else guesses, rng)
        except GameError:
            continue  # the real game met no error
        if fits and engine.mask(state, viewer) == seen:
            return state
    raise PirateError(f"in {MOST_TRIES:,} tries, no deal of the hidden values fitted what was seen")


def _checkpoint(engine: Stepper, seen: State, viewer: int, rng: Random) -> State:
    game, secrets = engine.game, engine.game.secrets
    assert secrets
    state, first = blank(game.state_words), game.slots[secrets.history.checkpoint]
    size = secrets.history.checkpoint.size
    state[:size] = state[first : first + size] = seen[first : first + size]
    for variable, flags in secrets.hidden_from.items():
        for index in range(variable.size if variable.scope in ("game", "player") else 0):
            if read(game, state, flags, index) & viewer:
                if not variable.sides:
                    raise secrets.history.forgotten.error()
                count = read(game, state, variable, index)
                faces = [rng.randint(1, variable.sides) for _ in range(count)]
                write(game, state, variable, index, dice.pack(faces))
    return state


def _play_again(
    engine: Stepper, state: State, entries: list[State], moves: "list[State | None]", rng: Random
) -> bool:
    assert engine.game.secrets
    length = engine.game.slots[engine.game.secrets.history.length]
    while True:
        stop = engine.advance(state, rolls=False)
        if stop == Stop.OVER or (at := state[length]) >= len(entries):
            return True
        move = moves[at]
        if entries[at][Entry.SOURCE] != state[0]:
            return False
        if stop == Stop.DECISION:
            legal = [move_of(action) for action in engine.actions(state)]
            if move is not None:
                legal = [each for each in legal if each == tuple(move[: len(each)])][:1]
            if not legal:
                return False
            engine.take(state, rng.choice(legal))
        elif move is None:
            engine.roll(state)
        elif len(faces := dice.faces(from_words(move[1:]))) == engine.dice_to_roll(state):
            engine.roll(state, faces)
        else:
            return False


def _with_revealed_rolls(
    engine: Stepper, entries: list[State], moves: "list[State | None]"
) -> "list[State | None]":
    """Guesses that dice which were later shown had not changed since they were last rolled."""
    game, guesses = engine.game, moves[:]
    assert game.secrets
    secrets: list[Variable] = list(game.secrets.hidden_from)
    last_roll: dict[tuple[str, int], int] = {}
    for at, entry in enumerate(entries):
        source, seat = entry[Entry.SOURCE], entry[Entry.SEAT]
        if source >= 0 and isinstance(roll := game.program[source].exit, code.Roll):
            last_roll[roll.label, seat] = at
        elif source < 0 and moves[at] is not None:
            rolled = last_roll.pop((secrets[~source].name, seat), None)
            if rolled is not None and moves[rolled] is None:
                guesses[rolled] = moves[at]
    return guesses
