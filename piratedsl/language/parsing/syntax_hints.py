"""Plain English that a player writes in a rule, and how the language says the same."""

import re

_REACH = 60  # characters to either side of the error
_PERIOD = r"(turn|round|game)"
_NUMBERS = r"\d+(?:\s*[, ]\s*\d+)+"
_OWN_DIE = "Keep the dice in the state, as in 'die: 1 d 6'. Then 'roll die', and use sum(die)."

# The first pattern that covers the place of the error gives the hint.
_EXPRESSIONS = {
    r"=>": "Write >=.",
    r"=<": "Write <=.",
    r"<>|\b(?:is\s+not|isn't)\b": "Write != for 'is not'.",
    r"\b(\w+)\s+is\s+even\b": r"Write '\1 % 2 == 0'.",
    r"\b(\w+)\s+is\s+odd\b": r"Write '\1 % 2 == 1'.",
    r"\b(?:is\s+)?(?:at\s+least|or\s+more)\b": "Write >= for 'at least'.",
    r"\b(?:is\s+)?(?:at\s+most|or\s+less)\b": "Write <= for 'at most'.",
    r"\b(?:is\s+)?(?:more|greater|higher|bigger)\s+than\b": "Write > for 'more than'.",
    r"\b(?:is\s+)?(?:less|fewer|lower|smaller)\s+than\b": "Write < for 'less than'.",
    r"\b(?:is|equals)\b": "Write == to compare.",
    r"\b(next|previous)\s+player(?:'s)?\b": r"Write '\1(me)', and '\1(me).NAME' for their state.",
    r"\b(\w+)'s\s+(\w+)": r"Write '\1.\2'.",
    r"\b(?:each|every|all)\s+other(?:s|\s+players?)\b": "Write 'for each player in others, ...'.",
    r"\b(?:everyone|everybody|every\s+player)\s+\w+s\b": "Write 'for each player, ...'.",
    r"\bthe\s+player\s+with\b": "Write 'for each player with ..., ...', or "
    "'(the only player with ...)', which is nobody in a tie.",
    r"\b(?:best|highest|top)\s+(\d+)\s+of\s+(\w+)": r"Write 'highest(\2, \1)'.",
    r"\b(?:worst|lowest)\s+(\d+)\s+of\s+(\w+)": r"Write 'lowest(\2, \1)'.",
    r"\b(\d*d\d+)kh?(\d+)": r"Write 'highest(\1, \2)'.",
    r"\b(\d*d\d+)kl(\d+)": r"Write 'lowest(\1, \2)'.",
    r"[=<>(]\s*lowest\s+(\w+)": r"Write 'min(\1 for each player)'.",
    r"[=<>(]\s*highest\s+(\w+)": r"Write 'max(\1 for each player)'.",
    r"[=<>+*-]\s*(the\s+only|each)\b": r"Put round brackets around '\1 ...'.",
    r"\bhalf\s+(?:of\s+)?(?:the\s+)?(\w+)": r"Write '\1 // 2'.",
    r"\w\s+(?:x|times)\s+\d": "Write * to multiply.",
    r"\b(\d+)\s+(?:alike|of\s+a\s+kind)\b": r"Write 'any(count(cup, face) >= \1 for each face in "
    "cup)', with the name of your dice for 'cup'.",
    r"\bafter\s+(\d+)\s+rounds\b": r"Write 'round == \1'.",
    r"\b(\d+)\s+dice\b": r"Write '\1 d 6' for six-sided dice.",
    r"(?<![\w)] )\bd(\d+)\b": r"Say how many, as in '1 d \1'.",
    r"=\s*roll\b": _OWN_DIE,
    rf"(?:^|=|\bhas)\s*{_NUMBERS}": "Write a list with square brackets and commas, as in [6, 5].",
    r"(?<!\.)\.\s*$": "Leave out the full stop.",
}
_STEPS = {
    rf"\bat\s+(?:the\s+)?(start|end)\s+of\s+(?:\w+\s+)?{_PERIOD}\b": r"Write 'at \2 \1'.",
    r"\bafter\s+(?:a|any|each|every|the|first|last)\s+(?:\w+\s+)?roll\b": "Write 'after roll, "
    "...'. It runs after every roll, so pick one out with 'if'.",
    r"\badd\s+(\w+)\s+to\s+([\w.]+)": r"Write '\2 += \1'.",
    r"\bset\s+([\w.]+)\s+to\s+(\w+)": r"Write '\1 = \2'.",
    r"\b(?:gains?|gets?|wins?)\s+(\d+)\s+(\w+)": r"Write '\2 += \1'.",
    r"\bloses?\s+(\d+)\s+(\w+)": r"Write '\2 -= \1'.",
    r"\b(?:take|give|steal)s?\s+(\d+)": r"Write 'pay \1 from ... to ...'.",
    r"\bpay\s+(\w+)\s+(?!from\b)(\w+)\s+to\s+([\w.]+)": r"Write 'pay \1 from \2 to \3'.",
    r"\b(?:skip|miss|lose)\w*\s+(?:\w+\s+){0,2}turn\b": "Remember it in 'player' state, and "
    "give the file a 'plays' condition: only those for whom it is true take a turn.",
    r"\botherwise\b": "Write 'else'.",
    r"\bunless\s+\w+": "Write 'if not ... then ...'.",
}


def plain_english(text: str, position: int, in_steps: bool) -> str | None:
    """The hint for a common mistake at this position."""
    low, high = max(position - _REACH, 0), position + _REACH
    for pattern, hint in ({**_STEPS, **_EXPRESSIONS} if in_steps else _EXPRESSIONS).items():
        for found in re.compile(pattern).finditer(text, low, high):
            if found.start() <= position < found.end() or position == found.end() == len(text):
                return found.expand(hint)
    return None
