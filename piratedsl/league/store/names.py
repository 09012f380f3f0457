"""The names of entrants and bots."""

import unicodedata

import regex

from piratedsl.errors import InputError

LONGEST = 40  # in characters as a reader counts them, so a flag or an accented letter is one
_MOST_CODE_POINTS = 8 * LONGEST

# Invisible, and brought along by pasting: soft hyphen, zero-width spaces and direction marks.
_STRAYS = regex.compile("[\u00ad\u061c\u200b\u200e\u200f\u2060\ufeff]")
# Invisible, but part of the spelling of Persian, Indic and Mongolian words, and of emoji.
_JOINERS = regex.compile("[\u180e\u200c\u200d\U000e0020-\U000e007f]")
_UNSHOWABLE = regex.compile(rf"(?!{_JOINERS.pattern})\p{{Other}}")


def checked(name: str) -> str:
    name = _single_spaced(unicodedata.normalize("NFC", _STRAYS.sub("", name)))
    if len(name) > _MOST_CODE_POINTS:
        raise InputError(f"a name needs 1 to {LONGEST} characters, and this one is far longer")
    length = len(regex.findall(r"\X", name)) if _without_joiners(name) else 0
    if not 1 <= length <= LONGEST:
        raise InputError(f"a name needs 1 to {LONGEST} characters, and this one has {length}")
    if found := _UNSHOWABLE.search(name):
        which = f"U+{ord(found[0]):04X} {unicodedata.name(found[0], '').lower()}".strip()
        where = f"after '{name[: found.start()]}'" if found.start() else "at its start"
        raise InputError(f"the name holds a character that cannot be shown ({which}) {where}")
    return name


def fitted(name: str, ending: str = "") -> str:
    """The name with the ending, cut short where the two would be too long."""
    letters, room = regex.findall(r"\X", _single_spaced(name)), LONGEST - len(ending)
    return checked(
        "".join(letters if len(letters) <= room else [*letters[: room - 1], "…"]) + ending
    )


def folded(name: str) -> str:
    """The same for two names that differ only in case, spacing, joiners or character width."""
    return comparable(checked(name))


def comparable(text: str) -> str:
    """As `folded`, for text of any length."""
    return unicodedata.normalize("NFKC", _without_joiners(_STRAYS.sub("", text))).casefold()


def _without_joiners(name: str) -> str:
    return _single_spaced(_JOINERS.sub("", name))


def _single_spaced(name: str) -> str:
    return " ".join(name.split())
