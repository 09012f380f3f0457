"""What the rules page shows, and the files that an entrant practises with."""

import re
import shlex
from functools import lru_cache
from itertools import count
from pathlib import Path

import attrs

from piratedsl.authoring.explain.explanation import Explanation, explain
from piratedsl.authoring.starters import starter_bot
from piratedsl.language.files import RuleFile
from piratedsl.league.repository import Repository


@attrs.frozen
class Rulebook:
    explained: Explanation
    files: dict[str, str]  # the text of each, by name; the league's own comes first
    flags: str  # what follows --rules, for a local run of the same game
    starter: str


@lru_cache(maxsize=1)
def rulebook(league: Repository) -> Rulebook:
    rules, players = league.rules, league.settings.players
    names = _names(rules.file)
    flags = [names[rules.file], *(f"--set={name}={text}" for name, text in rules.settings.items())]
    if players != rules.players[0]:
        flags.append(f"--players={players}")
    files = {name: _side_by_side(file, names) for file, name in names.items()}
    starter = starter_bot(rules, source=shlex.join(flags))
    return Rulebook(explain(rules, players=players), files, shlex.join(flags), starter)


def _names(root: RuleFile) -> dict[RuleFile, str]:
    """Plain and distinct, since files from several folders will be saved in one."""
    names: dict[RuleFile, str] = {}
    for file in reversed(root.lineage()):
        stem = re.sub(r"[^\w-]+", "_", Path(file.document.source.path).stem.lower()).lstrip("-")
        choices = (f"{stem}-{n}.yaml" if n > 1 else f"{stem}.yaml" for n in count(1))
        names[file] = next(name for name in choices if name not in names.values())
    return names


def _side_by_side(file: RuleFile, names: dict[RuleFile, str]) -> str:
    """The file's text, with `extends` naming its parents as they are offered."""
    text = file.document.source.text
    for typed, parent in reversed(list(zip(file.document.extends, file.parents, strict=True))):
        if names[parent] not in (typed.text, f"{typed.text}.yaml"):
            text = text[: typed.place.start] + names[parent] + text[typed.place.end :]
    return text
