"""Checks the kinds of dice that a game declares under `dice`."""

import re

from attrs import evolve

from piratedsl.diagnostics import Snippet, Where, error, problem
from piratedsl.ir import limits
from piratedsl.ir.code import FACE, NUMBER, Const
from piratedsl.ir.dice_set import TOKEN, DiceSet, Face, plain_kind
from piratedsl.language.checker.expressions.dispatch import root_scope
from piratedsl.language.checker.expressions.names import check_free
from piratedsl.language.checker.faces import Faces
from piratedsl.language.checker.scope import Scope
from piratedsl.language.checker.unit import TooLarge, Unit
from piratedsl.language.checker.values import Seq, Typed
from piratedsl.language.document import NAME, Piece
from piratedsl.language.parsing.parser import parse_expression
from piratedsl.language.yaml_tree import ListNode, Node

_WORD_FACE = re.compile(rf"({NAME.pattern})(?:\s*=\s*(\S.*))?", re.S)
_FORM = "List its sides, as in 'coin: [heads, tails]' or 'fudge: [-1, 0, 1]', or give a range."


def declare_dice(unit: Unit) -> None:
    pieces, more = unit.merged.section("dice"), unit.more_dice
    if not pieces and not more.mixed:
        return
    sides: dict[str, tuple[Face, ...]] = {plain_kind(n): (*range(1, n + 1),) for n in more.sides}
    worths: dict[str, int] = {}
    for name, piece in pieces.items():
        sides[name] = (1,)  # stays if the piece is wrong, so that its uses raise no more errors
        with unit.problems.gathered():
            if name == TOKEN or name in unit.words:
                raise error(piece.key, f"'{name}' already means something else", "Rename it.")
            sides[name] = _sides(piece, worths, root_scope(unit, piece.title))
    dice_set = DiceSet(sides, worths, more.tokens)
    if len(dice_set.dice) > limits.SIDES:
        where = (
            next(iter(pieces.values()), None) or unit.merged.section("settings")["players"]
        ).key
        message = f"the dice of this game have more than {limits.SIDES} faces in all"
        hint = "Each kind counts its different faces, and one more. Use fewer or smaller dice."
        raise TooLarge(problem(more.where or where, message, hint))
    unit.faces = faces = Faces(dice_set)
    unit.top_face = max(len(dice_set.dice), 1)
    unit.params.clear()  # those that the sides use were worked out with plain dice
    for number, kind in enumerate(sides):
        unit.words[kind] = Typed(Const(number), faces.kind)
    for face, place in dice_set.faces.items():
        if isinstance(face, str):
            unit.words.setdefault(face, Typed(Const(place), FACE))


def _sides(piece: Piece, worths: dict[str, int], scope: Scope) -> tuple[Face, ...]:
    if isinstance(piece.value, ListNode):
        sides = tuple(_side(item, worths, scope) for item in piece.value.items)
    elif isinstance(seq := scope.value(parse_expression(piece.value)), Seq):
        items, type = scope.constant_items(seq) or (), seq.element.type
        if type != NUMBER and not type.words:
            raise error(piece.value.place, "a face must be a number or a word", _FORM)
        sides = tuple(type.words[n] if type.words else _number(n, piece.value.place) for n in items)
    else:
        hint = f"If this is a parameter, put it two spaces in, under 'params:'.\n{_FORM}"
        raise error(piece.value.place, "this is one value, but a die needs a list of sides", hint)
    if not 1 <= len(sides) <= limits.SIDES:
        raise error(piece.value.place, f"a die has 1 to {limits.SIDES} sides", _FORM)
    return sides


def _side(item: Node, worths: dict[str, int], scope: Scope) -> Face:
    """A number, a word, or a word with its worth, as in `worm = 5`."""
    written = _WORD_FACE.fullmatch(item.text) if isinstance(item, Snippet) else None
    piece = scope.unit.values.get(written[1]) if written else None
    if not written or (piece and piece.section == "params" and not written[2]):
        value = scope.single(node := parse_expression(item))
        if value.type.words:
            return value.type.words[scope.constant(value.expr, node.span)]
        return _constant(item, scope)
    assert isinstance(item, Snippet)
    word = written[1]
    check_free(word, item)
    if piece:
        hint = f"It is defined in {piece.key.place}. Pick another word."
        raise error(item, f"'{word}' already means something else", hint)
    if written[2]:
        worth = _constant(evolve(item, text=" " * written.start(2) + written[2]), scope)
        if worths.setdefault(word, worth) != worth:
            raise error(item, f"'{word}' is worth {worths[word]} elsewhere", "Give it one worth.")
    return word


def _constant(item: Node, scope: Scope) -> int:
    node = parse_expression(item)
    return _number(scope.constant(scope.number(node), node.span), node.span)


def _number(face: int, where: Where) -> int:
    if abs(face) > limits.FACE:
        hint = f"Faces run from -{limits.FACE:,} to {limits.FACE:,}."
        raise error(where, f"a die cannot show {face:,}", hint)
    return face
