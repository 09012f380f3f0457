"""A few plain sentences on what really differs."""

import math
from collections.abc import Iterator, Sequence

from piratedsl.analysis.compare.results import measures
from piratedsl.analysis.compare.results.differences import Differences, NamedFigure
from piratedsl.analysis.compare.results.extremes import extremes
from piratedsl.analysis.compare.results.measures import (
    CLOSE_DECISIONS,
    COUNT,
    DECISIONS,
    DEPTH,
    RANDOM_RESULT,
    RESULT,
    SKILL,
    Measure,
)
from piratedsl.analysis.compare.results.pieces import piece_sentences
from piratedsl.analysis.compare.results.seat_verdict import seat_sentences
from piratedsl.analysis.compare.results.variant import Variant
from piratedsl.text import in_words

_MOST_SENTENCES = 3  # of one kind
Ends = tuple[NamedFigure, NamedFigure]  # the highest and the lowest


class Summary:
    """`games_needed` has, for each question left open, the games that would settle it."""

    def __init__(self, variants: Sequence[Variant]) -> None:
        self._variants = variants
        figures = max(len(v.figures) + len(v.expressions) for v in variants)
        self._differences = Differences(figures * max(1, math.comb(len(variants), 2)))
        # A useless action adds real decisions, so they stand in only for want of close ones.
        choices = CLOSE_DECISIONS if CLOSE_DECISIONS.key in variants[0].figures else DECISIONS
        self._length = (measures.TURNS, measures.ROLLS, choices)
        self.sentences = list(self._sentences())
        self.games_needed = self._differences.open

    def _sentences(self) -> Iterator[str]:
        variants = self._variants
        if variants[0].swept:
            yield from map(str, extremes(variants))
        yield from seat_sentences(variants, self._differences)
        if len(variants) == 1:
            yield from self._description(variants[0])
        else:
            yield from self._skill()
            yield from self._amounts()
            yield from self._expressions()
        yield from piece_sentences(variants)
        if small := self._differences.small:
            yield f"Little or no difference shows in {in_words(small, 'or')}."
        if needed := self._differences.open:
            ranked = sorted(needed, key=needed.__getitem__)
            games = in_words(f"{needed[label]:,}" for label in ranked)
            yield (
                f"Too few games to tell about {in_words(ranked, 'or')}. "
                f"About {games} games would settle {'them' if ranked[1:] else 'it'}."
            )

    def _description(self, variant: Variant) -> Iterator[str]:
        def shown(measure: Measure) -> str:
            return measure.shown(variant.figures[measure.key])

        if DEPTH.key in variant.figures:
            depth = DEPTH.with_margin(variant.figures[DEPTH.key]).rstrip()
            yield f"Strong play is {depth} Elo ahead of sensible but shallow play."
        elif variant.seats > 1:
            yield (
                f"Against random play the bot takes {shown(SKILL)} of the wins, "
                f"where luck alone would give it {variant.fair_share:.1%}."
            )
        if variant.seats == 1:
            yield (
                f"The mean result ({variant.result_name}) is {shown(RESULT)} with strong play, "
                f"and {shown(RANDOM_RESULT)} with random play."
            )
        if counts := [f"{shown(m)} {m.label}" for m in self._length if m.key in variant.figures]:
            yield f"A game has {in_words(counts)}."

    def _skill(self) -> Iterator[str]:
        variants = self._variants
        if ends := self._ends(DEPTH, "depth", variants):
            most, least = ends
            rank = (
                f"more in {most.name} than"
                if len(variants) == 2
                else f"most in {most.name} and least"
            )
            yield (
                f"Skill counts {rank} in {least.name}: strong play is {DEPTH.shown(most.figure)} "
                f"and {DEPTH.shown(least.figure)} Elo ahead of sensible but shallow play."
            )
        is_alike = (
            DEPTH.key not in variants[0].figures and len({v.fair_share for v in variants}) == 1
        )
        if is_alike and (ends := self._ends(SKILL, "the share against random play", variants)):
            yield _range("The bot's share against random play goes", SKILL, ends)
        solos = [v for v in variants if v.seats == 1]
        if len(names := {v.result_name for v in solos}) == 1 and (
            ends := self._ends(RESULT, "the result", solos)
        ):
            yield _range(f"With strong play the mean result ({names.pop()}) goes", RESULT, ends)

    def _amounts(self) -> Iterator[str]:
        """The greatest differences first."""
        amounts = [*self._length, *measures.SUSPENSE]
        if all(v.seats == 1 and v.result_name == "turns" for v in self._variants):
            amounts.remove(measures.TURNS)  # it has been said, as the result
        found = {m: ends for m in amounts if (ends := self._ends(m, m.label, self._variants))}
        ranked = sorted(found, key=lambda m: found[m][1].figure.value / found[m][0].figure.value)
        if len(self._variants) == 2:
            facts: dict[tuple[str, str], list[str]] = {}
            for measure in ranked:
                more, fewer = found[measure]
                high, low = (measure.shown(entry.figure) for entry in (more, fewer))
                facts.setdefault((more.name, fewer.name), []).append(
                    f"{measure.label} ({high} against {low})"
                )
            for (first, second), listed in facts.items():
                yield f"{first} has more {in_words(listed)} than {second}."
            return
        for measure in ranked[:_MOST_SENTENCES]:
            yield _range(f"{measure.label.capitalize()} go", measure, found[measure])
        if smaller := [measure.label for measure in ranked[_MOST_SENTENCES:]]:
            yield f"{in_words(smaller).capitalize()} differ less."

    def _expressions(self) -> Iterator[str]:
        for title in {title: None for v in self._variants for title in v.expressions}:
            having = [v for v in self._variants if title in v.expressions]
            means = [NamedFigure(v.name, v.expressions[title].mean, v.games) for v in having]
            if ends := self._differences.ends(COUNT, f"the mean of {title}", means):
                yield _range(f"The mean of {title} goes", COUNT, ends)

    def _ends(self, measure: Measure, label: str, variants: Sequence[Variant]) -> Ends | None:
        having = [v for v in variants if measure.key in v.figures]
        entries = [NamedFigure(v.name, v.figures[measure.key], v.games) for v in having]
        return self._differences.ends(measure, label, entries)


def _range(subject: str, measure: Measure, ends: Ends) -> str:
    high, low = (f"{measure.shown(entry.figure)} in {entry.name}" for entry in ends)
    return f"{subject} from {low} to {high}."
