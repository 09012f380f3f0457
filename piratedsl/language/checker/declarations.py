"""Checks the words, dice, parameters and state that a game declares."""

from piratedsl.diagnostics import error
from piratedsl.ir.code import Const, Type
from piratedsl.language.checker.dice_declarations import declare_dice
from piratedsl.language.checker.expressions import names
from piratedsl.language.checker.expressions.dispatch import root_scope
from piratedsl.language.checker.teams import declare_teams
from piratedsl.language.checker.unit import Unit
from piratedsl.language.checker.values import Typed
from piratedsl.language.document import Piece, scalar
from piratedsl.language.yaml_tree import ListNode


def declare(unit: Unit) -> None:
    for piece in unit.values.values():
        with unit.problems.gathered():
            names.check_free(piece.name, piece.key)
            if piece.section == "words":
                _declare_words(piece, unit)
    declare_dice(unit)
    with unit.problems.gathered():
        declare_teams(unit)
    if "teams" in unit.merged.section("settings"):
        unit.problems.raise_any()  # or each use of `partner` would fail too
    for piece in unit.values.values():
        with unit.problems.gathered():
            if piece.section == "params":
                names.parameter(piece, piece.key, root_scope(unit, piece.title))
            elif piece.section == "state":
                names.state_variable(piece, piece.key, root_scope(unit, piece.title))


def _declare_words(piece: Piece, unit: Unit) -> None:
    if not isinstance(piece.value, ListNode) or not piece.value.items:
        hint = f"Write them as in '{piece.name}: [first, second]'."
        raise error(piece.value.place, "this must be a list of words", hint)
    words = [scalar(item, "a word") for item in piece.value.items]
    type = Type(piece.name, tuple(word.text for word in words))
    unit.word_lists[piece.name] = type
    for position, word in enumerate(words):
        names.check_free(word.text, word)
        if word.text in unit.words or word.text in unit.values:
            raise error(word, f"'{word.text}' already means something else", "Pick another word.")
        unit.words[word.text] = Typed(Const(position), type)
