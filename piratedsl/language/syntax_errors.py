"""Says in a player's words why some text does not parse."""

from lark import Token, UnexpectedToken

from piratedsl.language.diagnostics import RuleError, Snippet, Span, error
from piratedsl.text import closest

_EVENTS = (
    "A rule starts with its moment: 'at turn start,', 'at round end,', 'after roll,' and so on."
)
_STEPS = "A step is 'name = value', or starts with roll, move, collect, pay, reset, end or decide."
_STEP_WORDS = ("roll", "move", "collect", "pay", "reset", "decide", "while", "for", "if", "end")
_CHARACTER_HINTS = {
    "/": "Numbers are whole. Write // to divide and round down.",
    ".": "Numbers are whole.",
    ":": "Write 'if ... then ...' and 'for each ..., ...' without a colon.",
    "&": "Write 'and'.",
    "|": "Write 'or'.",
    "!": "Write 'not', or != for 'is not'.",
    '"': "Words and names need no quotes.",
    "'": "Words and names need no quotes.",
    "\u2264": "Write <=.",
    "\u2265": "Write >=.",
    "\u2260": "Write !=.",
    "\u2026": "Write a range with two dots, as in 1..6.",
}
_TOKEN_HINTS = {
    "=": "Write == to compare.",
    "is": "Write == to compare.",
    "where": "Write 'with'.",
    "elif": "Write 'else if'.",
    ".": "Numbers are whole, and a range has two dots, as in 1..6.",
}
_SPELLINGS = {
    "THEN": "'then'",
    "FROM": "'from'",
    "TO": "'to'",
    "INTO": "'into'",
    "RPAR": "')'",
    "RSQB": "']'",
    "ELSE": "'else'",
    "COMMA": "','",
}


def explain_character(snippet: Snippet, position: int) -> RuleError:
    found = snippet.text[position]
    hint = _CHARACTER_HINTS.get(found, "Remove it.")
    return error(Span(snippet, position, position + 1), f"unexpected {found!r}", hint)


def explain_token(
    snippet: Snippet, start: str, failure: UnexpectedToken, seen: list[Token]
) -> RuleError:
    token = failure.token
    span = Span(snippet, token.start_pos or 0, token.end_pos or 0)
    if not snippet.text.strip():
        return error(snippet, "a value is missing", "Write it after the colon.")
    if token.type in ("_INDENT", "_MISPLACED"):
        hint = "Only the lines that an 'if', 'else', 'for each' or 'while' governs go further in."
        return error(span, "the indent of this line fits no line above it", hint)
    found = f"unexpected '{' '.join(token.split())}'" if token else "this stops too soon"
    if not seen and start in ("rule", "ranking"):
        ranking = "Write 'highest NAME', 'lowest NAME' or 'fewest turns'."
        return error(span, found, _EVENTS if start == "rule" else ranking)
    return error(span, found, _hint(start, failure, seen))


def _hint(start: str, failure: UnexpectedToken, seen: list[Token]) -> str:
    token, wanted = failure.token, failure.accepts or failure.expected
    before = seen[-1] if seen else Token("", "")
    if start in ("rule", "steps") and "ASSIGN" in wanted:
        if token == "==":
            return "Write = to set a value; == only compares."
        meant = closest(before, _STEP_WORDS) if before.type == "NAME" else None
        return f"Did you mean '{meant}'? {_STEPS}" if meant else _STEPS
    if "and" in seen[-3:] and start in ("rule", "steps") and _outside_conditions(seen):
        return "Put a comma between two steps, not 'and'."
    if before == "." and token.type == "NUMBER":
        return _TOKEN_HINTS["."]
    if token.type in ("D", "D_SIDES") and "roll" in seen[-3:]:
        return "Keep the dice in the state, as in 'cup: 2 d 6', and then write 'roll cup'."
    if token in _TOKEN_HINTS:
        return _TOKEN_HINTS[token]
    if "ROLL" in wanted:
        return _STEPS
    if "NAME" in wanted:
        reserved = token.isalpha() and f" '{token}' is a word of the language, not a name."
        return f"A name or a value belongs here.{reserved or ''}"
    if token.type == "COMPARE":
        return "Compare two values at a time, and join comparisons with 'and'."
    spelt = [spelling for kind, spelling in _SPELLINGS.items() if kind in wanted]
    return f"Expected {spelt[0]} or an operator." if spelt else "Expected an operator, or the end."


def _outside_conditions(seen: list[Token]) -> bool:
    marks = [token for token in seen if token in ("if", "while", "with", "then", "else", ",")]
    return not marks or marks[-1] in ("then", "else", ",")
