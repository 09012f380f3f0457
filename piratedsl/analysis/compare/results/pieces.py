"""Sentences on the rules and actions that are idle, useless or new."""

from collections.abc import Callable, Iterator, Sequence

from piratedsl.analysis.compare.results.measures import COUNT
from piratedsl.analysis.compare.results.variant import Variant
from piratedsl.text import in_words

_MOST_SENTENCES = 3  # of one kind


def piece_sentences(variants: Sequence[Variant]) -> Iterator[str]:
    def useless(variant: Variant) -> list[str]:
        return list(variant.never_worth_taking)

    def unused(variant: Variant) -> list[str]:
        return [name for name in variant.unused["actions"] if name not in useless(variant)]

    yield from _named(variants, "rule", "cannot fire", lambda v: v.impossible["rules"])
    yield from _named(variants, "rule", "never fired under this play", lambda v: v.unused["rules"])
    yield from _named(variants, "action", "cannot be taken", lambda v: v.impossible["actions"])
    yield from _named(variants, "action", "went unused under this play", unused)
    yield from _named(variants, "action", "{is} never worth taking under this play", useless)
    if len(variants) > 1:
        yield from _only_in_one(variants, "rule", "fires")
        yield from _only_in_one(variants, "action", "is taken")


def _named(
    variants: Sequence[Variant], kind: str, fact: str, names_in: Callable[[Variant], Sequence[str]]
) -> Iterator[str]:
    """Pieces of which it holds in the same variants share a sentence."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for name in {name: None for variant in variants for name in names_in(variant)}:
        having = tuple(variant.name for variant in variants if name in names_in(variant))
        groups.setdefault(having, []).append(f"'{name}'")
    for having, names in list(groups.items())[:_MOST_SENTENCES]:
        where = "" if len(having) == len(variants) else f" in {in_words(having)}"
        ending, verb = ("s", "are") if len(names) > 1 else ("", "is")
        yield f"The {kind}{ending} {in_words(names)} {fact.replace('{is}', verb)}{where}."


def _only_in_one(variants: Sequence[Variant], kind: str, verb: str) -> Iterator[str]:
    counts = [variant.rules if kind == "rule" else variant.actions for variant in variants]
    sentences = [
        f"The {kind} '{name}' {verb} {COUNT.shown(times)} times a game in {variant.name}."
        for variant, own in zip(variants, counts, strict=True)
        for name, times in own.items()
        if times.value and sum(name in other for other in counts) == 1
        if kind == "rule" or name not in variant.never_worth_taking
    ]
    yield from sentences if len(sentences) <= _MOST_SENTENCES else ()
