"""Sentences on the seats: their edge, whether weaker play agrees, and stand-offs."""

import shlex
from collections.abc import Iterator, Sequence

from piratedsl.analysis.compare.results import measures
from piratedsl.analysis.compare.results.differences import Differences, Gap, NamedFigure
from piratedsl.analysis.compare.results.estimates import Figure
from piratedsl.analysis.compare.results.measures import SKILL, STAND_OFFS
from piratedsl.analysis.compare.results.variant import Variant

_MOST_SENTENCES = 3


def seat_sentences(variants: Sequence[Variant], differences: Differences) -> Iterator[str]:
    if tables := [variant for variant in variants if variant.seats > 1]:
        yield _edge(tables, differences, is_alone=len(variants) == 1)
        yield from _second_opinion(tables, differences)
    yield from _stand_offs(variants)


def _edge(tables: Sequence[Variant], differences: Differences, is_alone: bool) -> str:
    edges, is_open = [], False
    for variant in tables:
        seat, share = max(enumerate(variant.shares), key=lambda each: each[1].value)
        pair = (
            NamedFigure("", share, variant.games),
            NamedFigure("", Figure.known(variant.fair_share), 0),
        )
        if (finding := differences.between(SKILL, *pair)) is Gap.OPEN:
            differences.leave_open("the seats", SKILL, *pair)
            is_open = True
        edges.append((finding is Gap.REAL, share.value - variant.fair_share, seat, variant))
    is_real, edge, seat, variant = max(edges, key=lambda each: each[:2])
    share, where = variant.shares[seat], "" if is_alone else f" in {variant.name}"
    facts = f"{variant.side(seat)} takes {SKILL.shown(share)} of the wins{where}"
    if is_real:
        lead = "Seats matter:" if is_alone else "Where seats matter most,"
        return f"{lead} {facts}, against a fair {variant.fair_share:.1%}."
    if is_open:
        return "No seat shows a clear edge."
    return (
        "The seats are even." if edge < 1e-9 else f"The seats are close to even: at most, {facts}."
    )


def _second_opinion(tables: Sequence[Variant], differences: Differences) -> Iterator[str]:
    """Where the seats' shares move with the strength of play."""
    disagreements, findings, rival = [], set(), ""
    for variant in tables:
        if not (weaker := variant.weaker):
            continue
        rival, shares = weaker.played_by, variant.shares
        others = [weaker.figures[measures.seat(seat).key] for seat in range(variant.seats)]
        gaps = [round(abs(a.value - b.value), 9) for a, b in zip(shares, others, strict=True)]
        seat = gaps.index(max(gaps))
        pair = [NamedFigure("", figures[seat], variant.games) for figures in (shares, others)]
        findings.add(finding := differences.between(SKILL, *pair))
        if finding is Gap.OPEN:
            differences.leave_open(f"the seats with {rival}", SKILL, *pair)
        elif finding is Gap.REAL:
            disagreements.append(
                f"Two strengths of play disagree on the seats of {variant.name}: "
                f"{variant.side(seat)} takes {SKILL.shown(shares[seat])} with strong play, and "
                f"{SKILL.shown(others[seat])} with {rival}."
            )
    yield from disagreements[:_MOST_SENTENCES]
    if more := len(disagreements[_MOST_SENTENCES:]):
        yield f"They disagree in {more} more of the variants."
    if findings == {Gap.SMALL}:
        yield f"The seats fare the same with {rival}."


def _stand_offs(variants: Sequence[Variant]) -> Iterator[str]:
    for variant in variants:
        if share := variant.figures.get(STAND_OFFS.key):
            fate = "count as shared wins" if variant.seats > 1 else "were finished by random play"
            path = variant.stand_off_record
            yield (
                f"In {variant.name}, {STAND_OFFS.shown(share)} of games were stand-offs, which "
                f"this play does not end. They {fate}, and are left out of the counts."
                + (f" To see one: pirate-sim replay {shlex.quote(path)}" if path else "")
            )
