"""Turns the rule files, sweeps and expressions given to `compare` into variants to play."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, product
from pathlib import Path
from typing import TypeAlias

from attrs import evolve, frozen

from piratedsl.analysis.odds.first_turn import has_mean, unused_name
from piratedsl.diagnostics import Problem, RuleError
from piratedsl.errors import InputError
from piratedsl.ir.game import Game
from piratedsl.language.rules import Rules, load_rules

RulesLike: TypeAlias = Rules | str | Path
Sweep: TypeAlias = Mapping[str, str | Iterable[object]]
MOST_VARIANTS = 24
_RANGE = re.compile(r"\s*(-?[0-9_]{1,15})\s*\.\.\s*(-?[0-9_]{1,15})\s*")
_COMMA = re.compile(r",(?![^\[]*\])")  # one inside a list is part of a value


@frozen
class Question:
    """An expression, taken after each turn or, if `final`, for each player at the end."""

    text: str
    final: bool

    @property
    def title(self) -> str:
        return f"{' '.join(self.text.split())} {'at the end' if self.final else 'after a turn'}"


@frozen
class VariantSpec:
    """One variant to be played. `terms` names the term that answers each question, if any."""

    name: str
    rules: Rules
    players: int
    terms: Mapping[Question, str]

    @property
    def game(self) -> Game:
        return self.rules.tables(self.players)[0]


def subjects(
    sources: Sequence[RulesLike], sweep: Sweep, players: int | None, questions: Sequence[Question]
) -> list[VariantSpec]:
    values = {name: _values(name, given) for name, given in sweep.items()}
    if not sources:
        raise InputError("there is nothing to compare: name a rule file or a bundled game.")
    if len(sources) * math.prod(map(len, values.values())) > MOST_VARIANTS:
        raise InputError(f"at most {MOST_VARIANTS} variants can be compared at once.")
    named = list[tuple[str, Rules]]()
    for title, base in zip(_titles(loaded := [*map(load_rules, sources)]), loaded, strict=True):
        if twice := sorted(values.keys() & base.settings.keys()):
            raise InputError(f"'{twice[0]}' is both set and swept; leave out one of them.")
        for row in product(*values.values()):
            rules = _swept(base, dict(zip(values, row, strict=True)))
            words = [f"{name}={rules.settings[name]}" for name in values]
            named.append((", ".join([title] * (len(loaded) > 1 or not words) + words), rules))
    if players is None:  # the fewest that all allow, if there is such a number
        fewest = max(rules.players[0] for rules in loaded)
        players = fewest if all(fewest in rules.players for rules in loaded) else None
    names = _told_apart([name for name, _ in named])
    failures = dict[Question, InputError]()
    found = [
        _subject(name, rules, rules.players[0] if players is None else players, questions, failures)
        for name, (_, rules) in zip(names, named, strict=True)
    ]
    for question, failure in failures.items():
        if not any(question in subject.terms for subject in found):
            raise failure
    return found


def _values(name: str, given: str | Iterable[object]) -> list[object]:
    if isinstance(given, str):
        if ends := _RANGE.fullmatch(given):
            low, high = (int(end.replace("_", "") or 0) for end in ends.groups())
            given = range(low, high + 1) if low <= high else range(low, high - 1, -1)
        else:
            given = [part.strip() for part in _COMMA.split(given) if part.strip()]
    values = list(islice(given, MOST_VARIANTS + 1)) if isinstance(given, Iterable) else []
    if not values:
        raise InputError(f"the sweep of '{name}' has no values. Write {name}=2..6 or {name}=2,4,8.")
    return values


def _swept(base: Rules, settings: Mapping[str, object]) -> Rules:
    """The loader knows settings as `--set`, and that is not what was typed."""
    try:
        return load_rules(base, settings)
    except RuleError as failure:
        raise RuleError(*map(_as_swept, failure.problems)) from None


def _as_swept(problem: Problem) -> Problem:
    place = problem.place
    if place.source.path != "--set":
        return problem
    return evolve(problem, place=evolve(place, source=evolve(place.source, path="--sweep")))


def _titles(loaded: Sequence[Rules]) -> list[str]:
    """Games with one name go by their settings, or else by their files."""
    for titles in (
        [rules.name for rules in loaded],
        [", ".join([r.name, *(f"{k}={v}" for k, v in r.settings.items())]) for r in loaded],
        [Path(rules.file.document.source.path).name for rules in loaded],
    ):
        if len(set(titles)) == len(titles):
            return titles
    return [rules.name for rules in loaded]


def _told_apart(names: Sequence[str]) -> list[str]:
    seen, distinct = Counter[str](), []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return distinct


def _subject(
    name: str,
    rules: Rules,
    players: int,
    questions: Sequence[Question],
    failures: dict[Question, InputError],
) -> VariantSpec:
    """A question may make sense for only some of the variants, so its failure is only noted."""
    rules.tables(players)[0].refuse_secrets("compare")
    terms, stem = dict[Question, str](), unused_name(rules)
    for number, question in enumerate(questions, 1):
        term, flag = f"{stem}{number}", "--final" if question.final else "--of"
        try:
            asking = rules.changed(terms={term: (flag, question.text)})
            game = asking.tables(players)[0]
        except RuleError as failure:
            failures.setdefault(question, failure)
            continue
        if not has_mean(game, term):
            raise InputError(
                f"{flag} {question.text!r} is not a number or a truth, so it has no spread.\n"
                "Count it, add it up or test it, with count(...), sum(...) or ==."
            )
        rules, terms[question] = asking, term
    return VariantSpec(name, rules, players, terms)
