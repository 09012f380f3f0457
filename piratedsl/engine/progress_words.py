"""Which parts of a state show that a game is getting anywhere."""

from collections.abc import Iterator
from functools import lru_cache

from piratedsl.ir import code
from piratedsl.ir.code import Const, Expr, Let, Local, Op, Read
from piratedsl.ir.game import Game
from piratedsl.ir.walk import operands

NEVER = 1 << 60  # a round or a step that no game reaches
_AGAINST_CONSTANTS = ("less", "equal", "within", "remainder")


@lru_cache(maxsize=64)
def position_words(game: Game) -> tuple[int, ...]:
    """Where a state holds the declared values that outlast a round, other than dice to roll."""
    return tuple(
        first + offset
        for variable, first in game.slots.items()
        if variable.scope in ("game", "player") and not variable.sides
        for offset in range(variable.size * game.width(variable.type))
    )


@lru_cache(maxsize=64)
def last_round_that_matters(game: Game) -> int:
    """Until when the mere passing of rounds can change play, as in `ends: round == 500`."""
    return max((_last_round(game, expr, frozenset()) for expr in _read_in_play(game)), default=0)


def _read_in_play(game: Game) -> Iterator[Expr]:
    for block in game.program:
        for step in block.steps:
            if isinstance(step, code.Set) and step.target.variable not in (game.round, game.turns):
                yield from (step.target.index, step.value)
        match block.exit:
            case code.Branch(condition):
                yield condition
            case code.Roll(count):
                yield count
            case code.Decide(offers):
                yield from offers


def _last_round(game: Game, expr: Expr, aliases: frozenset[Local]) -> int:
    def is_round(part: Expr) -> bool:
        return part.variable is game.round if isinstance(part, Read) else part in aliases

    match expr:
        case Let(local, value, body) if isinstance(value, Read | Local) and is_round(value):
            return _last_round(game, body, aliases | {local})
        case Op(name, parts) if name in _AGAINST_CONSTANTS:
            others = [part for part in parts if not isinstance(part, Const)]
            if len(others) == 1 and isinstance(others[0], Read | Local) and is_round(others[0]):
                return max((part.value for part in parts if isinstance(part, Const)), default=0)
        case Read(variable) if variable is game.turns:
            return NEVER
        case Read() | Local() if is_round(expr):
            return NEVER
    return max((_last_round(game, part, aliases) for part in operands(expr)), default=0)
