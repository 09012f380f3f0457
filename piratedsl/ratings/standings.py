"""What a set of tallies says about each bot."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import attrs

from piratedsl.output.formats import Result
from piratedsl.players.faults.report import FaultReport, troubles
from piratedsl.ratings.elo import Ratings, fit_elo, fit_means
from piratedsl.ratings.solo_faults import with_faults_scored
from piratedsl.ratings.sprt import SprtResult
from piratedsl.ratings.tally import Tally
from piratedsl.ratings.verdict import Scale, decision_in_words, verdict

if TYPE_CHECKING:
    from rich.console import RenderableType


@attrs.frozen
class Standing:
    """One bot's line. Its rating is Elo, or in a solo game its mean result."""

    bot: str
    rating: float | None = None
    low: float | None = None
    high: float | None = None
    games: int = 0
    share: float = 0.0
    faults: int = 0
    withdrawn: bool = False
    better_than_next: float | None = None
    from_perfect: float | None = None
    cause: str | None = None  # why it was withdrawn
    stand_offs: int = 0


@attrs.frozen
class SeatResult:
    """The mean score from one seat: its share of wins, or in a solo game its result."""

    table: int
    seat: int
    games: int
    score: float
    bots: dict[str, float]


@attrs.frozen(repr=False)
class Standings(Result):
    """The bots, best first, with what can be said about them."""

    title: str
    scale: Scale
    games: int
    rows: tuple[Standing, ...]
    head_to_head: dict[str, dict[str, float]]  # how often a bot finished ahead; level is a half
    seats: tuple[SeatResult, ...]
    findings: tuple[str, ...]
    seed: int | None = None
    complete: bool = True
    decision: SprtResult | None = None
    faults: tuple[FaultReport, ...] = ()  # each bot's first
    printed: str = ""  # the start of what the bots printed
    stand_offs: int = 0
    stand_off_record: str | None = None  # the first of them, as a file for `pirate-sim replay`

    def __getitem__(self, bot: str) -> Standing:
        return {row.bot: row for row in self.rows}[bot]

    @property
    def verdict(self) -> str:
        """Who leads, in words."""
        decided = [decision_in_words(self.decision, self.scale)] if self.decision else []
        return "\n".join(decided or self.findings)

    @property
    def notes(self) -> list[str]:
        """What a reader of the ratings must know about how games were scored."""
        notes = []
        if count := self.stand_offs:
            games = "game was a stand-off" if count == 1 else "games were stand-offs"
            notes.append(
                f"{count:,} {games} ({100 * count / self.games:.3g}%): the bots kept "
                "each other from finishing, and shared the result."
            )
        if self.scale.solo and any(row.faults and row.rating is not None for row in self.rows):
            notes.append("A game with a fault counts as the worst result of any game here.")
        return notes

    @property
    def troubles(self) -> str:
        """What the bots printed, each bot's first fault, and how to see a stand-off."""
        return troubles(self.printed, self.faults, self.stand_off_record)

    def records(self) -> list[dict[str, Any]]:
        key = "mean" if self.scale.solo else "elo"
        renamed = {"rating": key, "low": f"{key}_low", "high": f"{key}_high"}
        optional = ("from_perfect", "cause")
        unused = {name for name in optional if all(getattr(r, name) is None for r in self.rows)}
        if not self.stand_offs:
            unused.add("stand_offs")
        return [
            {
                renamed.get(name, name): _rounded(value)
                for name, value in attrs.asdict(row).items()
                if name not in unused
            }
            for row in self.rows
        ]

    def to_json(self) -> dict[str, Any]:
        data = {
            "seed": self.seed,
            "games": self.games,
            "stand_offs": self.stand_offs,
            "standings": self.records(),
            "verdict": self.verdict,
            "complete": self.complete,
            "head_to_head": _rounded(self.head_to_head),
            "seats": [_rounded(attrs.asdict(seat)) for seat in self.seats],
        }
        if test := self.decision:
            figures = attrs.asdict(test) | {"upper_bound": test.upper_bound}
            data["decision"] = {"outcome": test.outcome, **_rounded(figures)}
        return data

    def to_html(self) -> str:
        """One self-contained page with charts."""
        from piratedsl.ratings.html_report import report

        return report(self)

    def __rich__(self) -> "RenderableType":
        from piratedsl.ratings.terminal_report import summary

        return summary(self)


def _rounded(value: Any) -> Any:
    """Drops the last digits, in which machines' linear algebra differs."""
    if isinstance(value, dict):
        return {key: _rounded(inner) for key, inner in value.items()}
    return round(value, 6) + 0.0 if isinstance(value, float) else value


def fit(tallies: Collection[Tally], scale: Scale, anchors: Collection[int] = ()) -> Ratings:
    """Rates the bots that have played."""
    bots = {bot for tally in tallies for bot in tally.lineup}
    if scale.solo:
        return fit_means(with_faults_scored(tallies, scale.sign))
    return fit_elo(tallies, bots, anchors)


def rank(
    tallies: Iterable[Tally],
    names: Mapping[int, str],
    title: str,
    scale: Scale,
    *,
    anchors: Collection[int] = (),
    withdrawn: Mapping[int, int] | None = None,
    perfect: int | None = None,
) -> Standings:
    """The standings of the bots in `names`. `withdrawn` holds the faults of those left unrated.

    A tally counts only if all its bots are named and none is withdrawn.
    """
    withdrawn = withdrawn or {}
    active = {bot for bot in names if bot not in withdrawn}
    kept = sorted((t for t in tallies if active.issuperset(t.lineup)), key=lambda t: t.key)
    ratings = fit(kept, scale, anchors)
    order = sorted(ratings.index, key=lambda bot: (-scale.sign * round(ratings.value(bot), 6), bot))
    rows = _counted(kept, {bot: names[bot] for bot in (*order, *sorted(active))}, scale)
    for bot in order:
        low, high = ratings.interval(bot)
        gap = ratings.difference(bot, perfect)[0] if perfect in ratings.index else None
        rows[bot] = attrs.evolve(
            rows[bot], rating=ratings.value(bot), low=low, high=high, from_perfect=gap
        )
    for bot, rival in pairwise(order):
        lead, error = ratings.difference(bot, rival)
        chance = NormalDist().cdf(scale.sign * lead / error)
        rows[bot] = attrs.evolve(rows[bot], better_than_next=chance)
    out = [Standing(names[bot], faults=n, withdrawn=True) for bot, n in sorted(withdrawn.items())]
    games = sum(tally.games for tally in kept)
    return Standings(
        title,
        scale,
        games,
        (*rows.values(), *out),
        _head_to_head(kept, order, names),
        _seats(with_faults_scored(kept, scale.sign) if scale.solo else kept, order, names),
        verdict(ratings, order, names, scale, rows[order[0]].games if order else 0),
        stand_offs=sum(tally.stand_offs for tally in kept),
    )


def _counted(
    tallies: Sequence[Tally], names: Mapping[int, str], scale: Scale
) -> dict[int, Standing]:
    games, faults = dict.fromkeys(names, 0), dict.fromkeys(names, 0)
    wins, stand_offs = dict.fromkeys(names, 0.0), dict.fromkeys(names, 0)
    for tally in tallies:
        scores, faulted = tally.scores.tolist(), tally.faults.tolist()
        for bot, score, count in zip(tally.bots, scores, faulted, strict=True):
            games[bot] += tally.games
            faults[bot] += int(count)
            stand_offs[bot] += tally.stand_offs
            wins[bot] += tally.games - count if scale.solo else score
    return {
        bot: Standing(
            name,
            games=games[bot],
            share=wins[bot] / max(games[bot], 1),
            faults=faults[bot],
            stand_offs=stand_offs[bot],
        )
        for bot, name in names.items()
    }


def _head_to_head(
    tallies: Sequence[Tally], order: Sequence[int], names: Mapping[int, str]
) -> dict[str, dict[str, float]]:
    points = defaultdict[tuple[int, int], float](float)
    for tally in tallies:
        bots = tally.bots
        for bot, row in zip(bots, tally.points.tolist(), strict=True):
            for rival, scored in zip(bots, row, strict=True):
                points[bot, rival] += scored
    return {
        names[bot]: {
            names[rival]: points[bot, rival] / met
            for rival in order
            if (met := points.get((bot, rival), 0) + points.get((rival, bot), 0))
        }
        for bot in order
    }


def _seats(
    tallies: Sequence[Tally], order: Sequence[int], names: Mapping[int, str]
) -> tuple[SeatResult, ...]:
    scores = defaultdict[tuple[int, int], dict[int, float]](lambda: defaultdict(float))
    games = defaultdict[int, dict[int, int]](lambda: defaultdict(int))  # the same in each seat
    for tally in tallies:
        for bot, by_seat in zip(tally.bots, tally.seat_scores.tolist(), strict=True):
            games[tally.table][bot] += tally.deals * tally.lineup.count(bot)
            for seat, score in enumerate(by_seat):
                scores[tally.table, seat][bot] += score
    return tuple(
        SeatResult(
            table,
            seat,
            total,
            sum(scored.values()) / total,
            {names[bot]: scored[bot] / games[table][bot] for bot in order if games[table][bot]},
        )
        for (table, seat), scored in sorted(scores.items())
        if (total := sum(games[table].values()))
    )
