"""A few plain sentences on what really differs.

A difference is named only if chance cannot explain it, allowing for all the pairs and figures
that were looked at (Bonferroni), and if it is large enough to notice at a table.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import NormalDist

from piratedsl.analysis.compare.results import measures
from piratedsl.analysis.compare.results.estimates import Figure
from piratedsl.analysis.compare.results.measures import COUNT, RANDOM_RESULT, RESULT, SKILL, Measure
from piratedsl.analysis.compare.results.variant import Variant
from piratedsl.ratings.elo import Z_95
from piratedsl.text import in_words

_NOTICEABLE_SHARE = 0.01
_NOTICEABLE_RATIO = 0.05
_MOST_SENTENCES = 3  # of one kind
_AMOUNTS = (*measures.LENGTH, *measures.SUSPENSE)

Entry = tuple[str, Figure]


def summary(variants: Sequence[Variant]) -> list[str]:
    return list(_Summariser(variants).sentences())


class _Summariser:
    def __init__(self, variants: Sequence[Variant]) -> None:
        self._variants, self._alone = variants, len(variants) == 1
        figures = max(len(v.figures) + len(v.expressions) for v in variants)
        looks = figures * max(1, math.comb(len(variants), 2))
        self._caution = NormalDist().inv_cdf(1 - 0.025 / looks) / Z_95
        self._alike: list[str] = []

    def sentences(self) -> Iterator[str]:
        yield from self._seats()
        if self._alone:
            yield from self._description(self._variants[0])
        else:
            yield from self._skill()
            yield from self._amounts()
            yield from self._expressions()
        yield from self._pieces("rule", "fires", "never fired", [v.rules for v in self._variants])
        yield from self._pieces(
            "action", "is taken", "went unused", [v.actions for v in self._variants]
        )
        if self._alike:
            yield f"Little or no difference shows in {in_words(self._alike, 'or')}."

    def _seats(self) -> Iterator[str]:
        edges = []
        for variant in self._variants:
            for number in range(variant.seats if variant.seats > 1 else 0):
                share, fair = variant.figures[measures.seat(number).key], 1 / variant.seats
                edge = share.value - fair
                edges.append((edge > self._caution * share.margin + 1e-9, edge, number, variant))
        if not edges:
            return
        is_real, edge, number, variant = max(edges, key=lambda each: each[:2])
        share = variant.figures[measures.seat(number).key]
        where = "" if self._alone else f" in {variant.name}"
        facts = f"seat {number} takes {SKILL.shown(share)} of the wins{where}"
        if not is_real:
            yield "No seat shows a clear edge."
        elif edge < _NOTICEABLE_SHARE and share.exact:
            yield f"The seats are close to even: at most, {facts}."
        else:
            lead = "Seats matter:" if self._alone else "Where seats matter most,"
            yield f"{lead} {facts}, against a fair {1 / variant.seats:.1%}."

    def _description(self, variant: Variant) -> Iterator[str]:
        def shown(measure: Measure) -> str:
            return measure.shown(variant.figures[measure.key])

        if variant.seats > 1:
            yield (
                f"Against random play a strong bot takes {shown(SKILL)} of the wins, "
                f"where luck alone would give it {1 / variant.seats:.1%}."
            )
        else:
            yield (
                f"The mean result ({variant.result_name}) is {shown(RESULT)} with strong play, "
                f"and {shown(RANDOM_RESULT)} with random play."
            )
        yield f"A game has {in_words([f'{shown(m)} {m.label}' for m in measures.LENGTH])}."

    def _skill(self) -> Iterator[str]:
        tables = [v for v in self._variants if v.seats > 1]
        if len({v.seats for v in tables}) == 1 and (ends := self._ends(SKILL, "skill", tables)):
            (most, high), (least, low) = ends
            rank = f"more in {most} than" if len(tables) == 2 else f"most in {most} and least"
            yield (
                f"Skill counts {rank} in {least}: a strong bot takes {SKILL.shown(high)} "
                f"and {SKILL.shown(low)} of the wins against random play."
            )
        solos = [v for v in self._variants if v.seats == 1]
        if len(names := {v.result_name for v in solos}) == 1 and (
            ends := self._ends(RESULT, "the result", solos)
        ):
            yield _range(f"With strong play the mean result ({names.pop()}) goes", RESULT, ends)

    def _amounts(self) -> Iterator[str]:
        """The greatest differences first."""
        found = {m: ends for m in _AMOUNTS if (ends := self._ends(m, m.label, self._variants))}
        ranked = sorted(found, key=lambda m: found[m][1][1].value / found[m][0][1].value)
        if len(self._variants) == 2:
            facts: dict[tuple[str, str], list[str]] = {}
            for measure in ranked:
                (more, high), (fewer, low) = found[measure]
                fact = f"{measure.label} ({measure.shown(high)} against {measure.shown(low)})"
                facts.setdefault((more, fewer), []).append(fact)
            for (more, fewer), listed in facts.items():
                yield f"{more} has more {in_words(listed)} than {fewer}."
            return
        for measure in ranked[:_MOST_SENTENCES]:
            yield _range(f"{measure.label.capitalize()} go", measure, found[measure])
        if smaller := [measure.label for measure in ranked[_MOST_SENTENCES:]]:
            yield f"{in_words(smaller).capitalize()} differ less."

    def _expressions(self) -> Iterator[str]:
        for title in {title: None for v in self._variants for title in v.expressions}:
            means = [
                (v.name, v.expressions[title].mean)
                for v in self._variants
                if title in v.expressions
            ]
            if ends := self._apart(COUNT, f"the mean of {title}", means):
                yield _range(f"The mean of {title} goes", COUNT, ends)

    def _pieces(
        self, kind: str, used: str, unused: str, counts: list[Mapping[str, Figure]]
    ) -> Iterator[str]:
        """Those that were never used, and then those that only one variant has."""
        idle, own = dict[tuple[str, ...], list[str]](), []
        for name in {name: None for count in counts for name in count}:
            pairs = zip(self._variants, counts, strict=True)
            having = {variant.name: count[name] for variant, count in pairs if name in count}
            if never := tuple(variant for variant, times in having.items() if not times.value):
                idle.setdefault(never, []).append(f"'{name}'")
            elif len(having) == 1 and not self._alone:
                variant, times = having.popitem()
                often = f"{COUNT.shown(times)} times a game"
                own.append(f"The {kind} '{name}' {used} {often} in {variant}.")
        for never, names in list(idle.items())[:_MOST_SENTENCES]:
            where = "" if len(never) == len(self._variants) else f" in {in_words(never)}"
            yield f"The {kind}{'s' * (len(names) > 1)} {in_words(names)} {unused}{where}."
        yield from own if len(own) <= _MOST_SENTENCES else ()

    def _ends(
        self, measure: Measure, label: str, variants: Sequence[Variant]
    ) -> tuple[Entry, Entry] | None:
        entries = [(v.name, v.figures[measure.key]) for v in variants if measure.key in v.figures]
        return self._apart(measure, label, entries)

    def _apart(
        self, measure: Measure, label: str, entries: list[Entry]
    ) -> tuple[Entry, Entry] | None:
        """The highest and the lowest, if they really differ."""
        if len(entries) < 2:
            return None
        highest, lowest = (pick(entries, key=lambda entry: entry[1].value) for pick in (max, min))
        high, low = highest[1], lowest[1]
        size = max(abs(high.value), abs(low.value))
        noticeable = _NOTICEABLE_SHARE if measure.is_share else _NOTICEABLE_RATIO * size
        chance = self._caution * math.hypot(high.margin, low.margin)
        if high.value - low.value > max(noticeable, chance):
            return highest, lowest
        self._alike.append(label)
        return None


def _range(subject: str, measure: Measure, ends: tuple[Entry, Entry]) -> str:
    high, low = (f"{measure.shown(figure)} in {name}" for name, figure in ends)
    return f"{subject} from {low} to {high}."
