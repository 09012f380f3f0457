"""What is shared while one game is checked for one table."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from attrs import define, field, frozen

from piratedsl.diagnostics import GameError, Problems, RuleError, Where, error
from piratedsl.ir import limits
from piratedsl.ir.code import NUMBER, PLAYER, Const, Expr, Type, Variable
from piratedsl.ir.evaluate import Evaluator, NotConstant
from piratedsl.language.checker.values import Typed, Value
from piratedsl.language.document import VALUE_SECTIONS, Piece
from piratedsl.language.merge import Merged
from piratedsl.language.parsing import syntax

if TYPE_CHECKING:
    from piratedsl.language.checker.scope import Scope


class TooLarge(Exception):
    """Ends checking at once, where a `RuleError` would only be gathered."""

    def __init__(self, failure: RuleError) -> None:
        self.failure = failure


@frozen
class Seating:
    all_players: int
    tables: int
    table: int  # from 1
    seats: int


@define
class Unit:
    merged: Merged
    seating: Seating
    problems: Problems
    check: Callable[[syntax.Expression, "Scope"], Value]
    top_face: int = 1
    size: int = 0
    listed: int = 0  # items of constant lists worked out so far
    words: dict[str, Typed] = field(factory=dict)
    word_lists: dict[str, Type] = field(factory=dict)
    params: dict[str, Value] = field(factory=dict)
    state: dict[str, Variable] = field(factory=dict)  # each after those that it starts from
    called_with: dict[str, tuple[Type, ...]] = field(factory=dict)
    decisions: set[str] = field(factory=set)  # those that some step asks for
    reached: set[str] = field(factory=set)  # the rules that have been written out
    dice_sizes: dict[str, set[int | None]] = field(factory=dict)  # see constant_dice_counts.py
    first_player: Variable = field(factory=lambda: Variable("first_player", PLAYER))
    round: Variable = field(factory=lambda: Variable("round", NUMBER))
    turns: Variable = field(init=False)
    values: dict[str, Piece] = field(init=False)
    _constants: Evaluator = field(factory=Evaluator, init=False)

    def __attrs_post_init__(self) -> None:
        self.turns = Variable("turns", NUMBER, copies=self.seats)
        pieces = self.merged.pieces.values()
        self.values = {piece.name: piece for piece in pieces if piece.section in VALUE_SECTIONS}

    @property
    def seats(self) -> int:
        return self.seating.seats

    def grow(self, amount: int, where: Where) -> None:
        self.size += amount
        if self.size > limits.GAME_SIZE:
            message = f"the game is too large: over {limits.GAME_SIZE:,} expressions and steps"
            hint = "A term is written out at each use. Keep its value in the state instead."
            raise TooLarge(error(where, message, hint))

    def constant(self, expr: Expr) -> int | None:
        """The value, if it is the same in every position. Raises what evaluating it raises."""
        try:
            return self._constants.value(expr, {})
        except NotConstant:
            return None

    def folded(self, expr: Expr, is_dice: bool = False) -> Expr:
        try:
            value = self.constant(expr)
        except GameError:
            return expr  # play may never get here
        return expr if value is None else Const(value, is_dice)
