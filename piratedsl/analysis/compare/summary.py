"""A few plain sentences on what really differs.

A difference is named only if chance cannot explain it, allowing for all the pairs and figures
that were looked at (Bonferroni), and if it is large enough to notice at a table.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import NormalDist

from piratedsl.analysis.compare import measures
from piratedsl.analysis.compare.figures import Figure, Z
from piratedsl.analysis.compare.measures import COUNT, RANDOM_RESULT, RESULT, SKILL, Measure
from piratedsl.analysis.compare.variant import Variant

NOTICEABLE_SHARE = 0.01
NOTICEABLE_RATIO = 0.05
_MOST_PIECES = 3

Entry = tuple[str, Figure]


def summary(variants: Sequence[Variant]) -> list[str]:
    return list(_Writer(variants).sentences())


class _Writer:
    def __init__(self, variants: Sequence[Variant]) -> None:
        self._variants, self._alone = variants, len(variants) == 1
        figures = max(len(v.figures) + len(v.expressions) for v in variants)
        looks = figures * max(1, math.comb(len(variants), 2))
        self._caution = NormalDist().inv_cdf(1 - 0.025 / looks) / Z
        self._alike: list[str] = []

    def sentences(self) -> Iterator[str]:
        yield from self._seats()
        if self._alone:
            yield from self._description(self._variants[0])
        else:
            yield from self._skill()
            yield from self._amounts(measures.LENGTH)
            yield from self._amounts(measures.SUSPENSE)
            yield from self._expressions()
        yield from self._pieces("rule", "fires", [v.rules for v in self._variants])
        yield from self._pieces("action", "is taken", [v.actions for v in self._variants])
        if self._alike:
            yield f"Little or no difference shows in {_listed(self._alike, 'or')}."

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
        elif edge < NOTICEABLE_SHARE and share.exact:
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
        yield f"A game has {_listed([f'{shown(m)} {m.label}' for m in measures.LENGTH])}."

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
            yield _range(f"With strong play the mean result ({names.pop()})", RESULT, ends)

    def _amounts(self, group: Sequence[Measure]) -> Iterator[str]:
        """Figures with the same variants at their two ends share a sentence."""
        by_ends: dict[tuple[str, str], list[str]] = {}
        for measure in group:
            if ends := self._ends(measure, measure.label, self._variants):
                (most, high), (least, low) = ends
                fact = f"{measure.label} ({measure.shown(high)} against {measure.shown(low)})"
                by_ends.setdefault((most, least), []).append(fact)
        for (most, least), facts in by_ends.items():
            if len(self._variants) == 2:
                yield f"{most} has more {_listed(facts)} than {least}."
            else:
                yield f"{most} has the most, and {least} the fewest, {_listed(facts)}."

    def _expressions(self) -> Iterator[str]:
        for title in {title: None for v in self._variants for title in v.expressions}:
            means = [
                (v.name, v.expressions[title].mean)
                for v in self._variants
                if title in v.expressions
            ]
            if ends := self._apart(COUNT, f"the mean of {title}", means):
                yield _range(f"The mean of {title}", COUNT, ends)

    def _pieces(self, kind: str, verb: str, counts: list[Mapping[str, Figure]]) -> Iterator[str]:
        """Those that are never used, and then those that only one variant has."""
        idle, own = [], []
        for name in {name: None for count in counts for name in count}:
            having = [
                (v, c[name]) for v, c in zip(self._variants, counts, strict=True) if name in c
            ]
            if unused := [variant.name for variant, times in having if not times.value]:
                everywhere = len(unused) == len(self._variants)
                where = "any game played" if everywhere else f"any game of {_listed(unused, 'or')}"
                past = "fire" if kind == "rule" else "get taken"
                idle.append(f"The {kind} '{name}' did not {past} in {where}.")
            elif len(having) == 1 and not self._alone:
                ((variant, times),) = having
                often = f"{COUNT.shown(times)} times a game"
                own.append(f"The {kind} '{name}' {verb} {often} in {variant.name}.")
        yield from idle[:_MOST_PIECES]
        yield from own if len(own) <= _MOST_PIECES else ()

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
        noticeable = NOTICEABLE_SHARE if measure.is_share else NOTICEABLE_RATIO * size
        chance = self._caution * math.hypot(high.margin, low.margin)
        if high.value - low.value > max(noticeable, chance):
            return highest, lowest
        self._alike.append(label)
        return None


def _range(subject: str, measure: Measure, ends: tuple[Entry, Entry]) -> str:
    high, low = (f"{measure.shown(figure)} in {name}" for name, figure in ends)
    return f"{subject} goes from {low} to {high}."


def _listed(items: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, (", ".join(items[:-1]), items[-1])))
