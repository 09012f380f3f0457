"""The figure that `tune` aims at, and how near a candidate comes."""

import math
from collections.abc import Mapping
from numbers import Real

from attrs import frozen

from piratedsl.analysis.compare.results import measures
from piratedsl.analysis.compare.results.differences import noticeable
from piratedsl.analysis.compare.results.estimates import Figure
from piratedsl.analysis.compare.results.extremes import seat_edge
from piratedsl.analysis.compare.results.measures import Measure
from piratedsl.errors import InputError
from piratedsl.ir.game import Game
from piratedsl.text import suggestion

SEAT_EDGE = Measure("seat_edge", "best seat's edge", is_share=True)
_ALONE_ONLY = (measures.RESULT, measures.RANDOM_RESULT)
_CONTESTS_ONLY = (measures.seat(0), measures.SKILL, *measures.SUSPENSE, SEAT_EDGE)
_EXAMPLE = "Write FIGURE=VALUE, such as seat_0=0.5 or turns=30."


@frozen
class Target:
    """A figure that is `within` so much of the `value` has reached it."""

    measure: Measure
    value: float
    within: float

    @staticmethod
    def of(given: str | Mapping[str, object], within: str | float | None, game: Game) -> "Target":
        if isinstance(given, str):
            key, equals, number = given.partition("=")
            given = {key.strip(): number} if equals else {}
        if not isinstance(given, Mapping) or len(given) != 1:
            raise InputError(f"--target takes one figure and its value. {_EXAMPLE}")
        [(key, wanted)] = given.items()
        measure, value = measure_in(game, key), _number("--target", wanted)
        if measure.is_share and not 0 <= value <= 1:
            raise InputError(f"--target: {key} is a share, from 0 to 1 or from 0% to 100%.")
        slack = noticeable(measure, Figure(value, value, value))
        if within is not None and (slack := _number("--within", within)) < 0:
            raise InputError(f"--within must be 0 or more, not {within}.")
        return Target(measure, value, slack)

    def among(self, figures: Mapping[str, Figure], game: Game) -> Figure | None:
        if self.measure != SEAT_EDGE:
            return figures.get(self.measure.key)
        shares = [figures.get(measures.seat(seat).key) for seat in range(game.seats)]
        known = [share for share in shares if share]
        return seat_edge(known, 1 / len(game.teams)) if known else None

    def miss(self, figure: Figure) -> float:
        return abs(figure.value - self.value)

    def amount(self, number: float) -> str:
        return f"{100 * number:.6g}%" if self.measure.is_share else f"{number:,.10g}"


def measure_in(game: Game, key: str) -> Measure:
    known = {
        measure.key: measure
        for measure in (*measures.all_measures(game.seats), SEAT_EDGE)
        if measure not in (_CONTESTS_ONLY if game.solo else _ALONE_ONLY)
    }
    if key not in known:
        players = "played alone" if game.solo else f"for {game.seats}"
        # The nearest name to a seat that is missing would be another seat, which is no help.
        hint = suggestion("" if key.startswith("seat_") else key, known)
        raise InputError(f"--target: {game.name} {players} has no figure {key!r}.\n{hint}")
    return known[key]


def _number(flag: str, given: object) -> float:
    text = str(given).strip() if isinstance(given, str | Real) else ""
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{flag}: {given!r} is not a number.")
    return number
