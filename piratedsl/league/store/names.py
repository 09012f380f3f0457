"""The names of entrants and bots."""

import unicodedata

from piratedsl.errors import InputError

LONGEST = 40


def checked(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 1 <= len(name) <= LONGEST:
        raise InputError(f"a name needs 1 to {LONGEST} characters, and this one has {len(name)}")
    if not name.isprintable():
        raise InputError(f"the name {name!a} holds a character that cannot be shown")
    return name


def folded(name: str) -> str:
    """The same for two names that differ only in case, spacing or character width."""
    return unicodedata.normalize("NFKC", checked(name)).casefold()
