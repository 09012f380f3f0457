"""Proves that rules cannot fire, or that actions cannot be taken, however a game is played."""

from collections.abc import Collection

from piratedsl.errors import InputError
from piratedsl.ir import code
from piratedsl.ir.game import Game
from piratedsl.ir.rewrite import GameEditor
from piratedsl.language.rules import Rules
from piratedsl.solver.effort import Effort
from piratedsl.solver.graph.game_graph import Graph
from piratedsl.solver.search.explore import explore

Piece = tuple[str, str]  # "rules" or "actions", and a name


def impossible(rules: Rules, players: int, pieces: Collection[Piece], memory: float) -> set[Piece]:
    """Those that no position reaches. One that is left out may be possible, or too hard to tell."""
    game = rules.tables(players)[0]
    game = game.secrets.bare if game.secrets else game  # secrets change no legal action
    places = _places(game)
    absent, doubtful = set(pieces) - places.keys(), set(pieces) & places.keys()
    try:
        while doubtful and (reached := _reached(game, sorted(doubtful), memory)):
            doubtful -= reached
    except InputError:  # too large to search
        return absent
    return absent | doubtful


def _places(game: Game) -> dict[Piece, list[tuple[int, int]]]:
    """The blocks and steps at which each piece does something."""
    places: dict[Piece, list[tuple[int, int]]] = {}
    for number, kind in game.actions.items():
        places.setdefault(("actions", kind.name), []).append((number, 0))
    for number, block in enumerate(game.program):
        for index, step in enumerate(block.steps):
            if isinstance(step, code.Note) and step.kind == "effect":
                places.setdefault(("rules", step.rule), []).append((number, index))
    return places


def _reached(game: Game, pieces: list[Piece], memory: float) -> set[Piece]:
    """Some that can happen, if any can. It searches a game that ends where the first one does."""
    editor, places = GameEditor(game), _places(game)
    editor.replace_finish(code.Finish(()))
    ends = {editor.add(code.Finish(())): piece for piece in pieces}
    cuts = [(*place, end) for end, piece in ends.items() for place in places[piece]]
    for number, index, end in sorted(cuts, reverse=True):
        editor.edit(number, game.program[number].steps[:index], code.Jump(end))

    def found(graph: Graph) -> set[Piece]:
        blocks = graph.positions.states(graph.ends)[:, 0].tolist()
        return {ends[block] for block in blocks if block in ends}

    players, effort = [None] * game.seats, Effort(memory)
    return found(explore(editor.game(), players, effort, is_enough=lambda g: bool(found(g))))
