"""Random games of a reduced game, to look for errors deeper than a search can go."""

from random import Random

from piratedsl.diagnostics import GameError
from piratedsl.engine.compiler.program import COUNT, ROWS
from piratedsl.engine.state import Stop, blank
from piratedsl.ir.game import STEPS, STREAM
from piratedsl.solver import limits
from piratedsl.solver.graph.positions import Positions


def random_endings(positions: Positions) -> list[GameError | None]:
    """The error of each game, if it had one. They are the same games on every run."""
    game, output, random = positions.game, positions.moves.words, Random(0)
    endings, steps = list[GameError | None](), 0
    while steps < limits.ERROR_SEARCH_STEPS:
        state = blank(game.state_words)
        state[STREAM] = random.getrandbits(63)
        try:
            while positions.reduction.checked(positions.advance(state, True)) == Stop.DECISION:
                move = ROWS + random.randrange(output[COUNT]) * game.move_words
                memoryview(state)[: game.move_words] = output[move : move + game.move_words]
                steps += output[COUNT] // 100
            endings.append(None)
        except GameError as error:
            endings.append(None if error.endless else error)
        steps += state[STEPS] + 1
    return endings
