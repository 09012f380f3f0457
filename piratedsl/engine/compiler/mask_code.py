"""engine/secrets/mask.py as native code."""

from piratedsl.codegen.builder import Memory, Module, Word
from piratedsl.engine.compiler.operations import Operations
from piratedsl.engine.secrets.mask import mask_layout
from piratedsl.ir.game import Game
from piratedsl.ir.secrets import Entry


def write_mask(module: Module, game: Game) -> None:
    """mask(state, seen, seats) fills `seen`. A game with no secrets gets no such function."""
    if not (secrets := game.secrets):
        return
    function, (state, seen), (seats,) = module.function("mask", 2, 1, alone=True)
    layout, history = mask_layout(game), secrets.history
    with function.counting(0, game.state_words) as place:
        seen[place] = 0
    for word in layout.public:
        seen[word] = state[word]
    for first, width, is_dice, hidden_from in layout.secret:
        hidden = (state[hidden_from] & seats).differs(0)
        value = [state[first + offset] for offset in range(width)]
        count = Operations(function, game).apply("size", [value])[0] if is_dice else 0
        for offset, real in enumerate(value):
            seen[first + offset] = hidden.pick(0 if offset else count, real)
    length = state[game.slots[history.length]]
    with function.counting(0, (length < history.room).pick(length, history.room)) as event:
        at = event * history.width + game.slots[history.entries]
        hidden = (state[at + Entry.HIDDEN_FROM] & seats).differs(0)
        for offset in range(history.width):
            real = state[at + offset]
            seen[at + offset] = real if offset < Entry.MOVE else hidden.pick(0, real)
    seen[game.slots[secrets.viewer]] = seats
    function.give(0)


def as_seen_by(game: Game, state: Memory, seat: Word) -> Memory:
    """A masked copy of the state or, with no secrets, the state itself."""
    if not game.secrets:
        return state
    function, seen = state.function, state.function.array(game.state_words)
    function.call("mask", state, seen, function.constant(1) << seat)
    return seen
