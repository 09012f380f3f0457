"""The figures that every variant is given, with their names for people."""

from attrs import frozen

from piratedsl.analysis.compare.results.estimates import Figure


@frozen
class Measure:
    key: str
    label: str
    is_share: bool = False

    def shown(self, figure: Figure) -> str:
        """With as many digits as its margin leaves meaningful."""
        return f"{figure.value * self._scale:z,.{self._digits(figure)}f}{'%' * self.is_share}"

    def with_margin(self, figure: Figure) -> str:
        if figure.exact:
            return f"{self.shown(figure)} exact"
        digits = self._digits(figure)
        margin = max(figure.margin * self._scale, 10**-digits)
        return f"{self.shown(figure)} ±{margin:<4,.{digits}f}"

    @property
    def _scale(self) -> int:
        return 100 if self.is_share else 1

    def _digits(self, figure: Figure) -> int:
        margin, size = figure.margin * self._scale, abs(figure.value) * self._scale
        if margin >= (0.1 if self.is_share or size >= 10 else 0.5):
            return 1 if margin < 10 else 0
        return 4 if 0 < size < 0.02 and not self.is_share else 2


def seat(number: int) -> Measure:
    return Measure(f"seat_{number}", f"seat {number} wins", is_share=True)


SKILL = Measure("skill", "strong beats random", is_share=True)
RESULT = Measure("result", "result of strong play")
RANDOM_RESULT = Measure("random_result", "result of random play")
TURNS = Measure("turns", "turns")
ROLLS = Measure("rolls", "rolls")
DECISIONS = Measure("decisions", "real decisions")
SHARED_WINS = Measure("shared_wins", "shared wins", is_share=True)
LEAD_CHANGES = Measure("lead_changes", "lead changes")
COMEBACKS = Measure("comebacks", "comebacks", is_share=True)
DEPTH = Measure("depth", "depth in Elo")
CLOSE_DECISIONS = Measure("close_decisions", "close decisions")
STAND_OFFS = Measure("stand_offs", "stand-offs", is_share=True)
COUNT = Measure("", "")  # for rules, actions and expressions

JUDGED = (DEPTH, CLOSE_DECISIONS)  # these need a player that says what actions are worth
LENGTH = (TURNS, ROLLS, DECISIONS)
SUSPENSE = (SHARED_WINS, LEAD_CHANGES, COMEBACKS)


def all_measures(seats: int) -> tuple[Measure, ...]:
    skill = (DEPTH, CLOSE_DECISIONS, SKILL, RESULT, RANDOM_RESULT)
    return (*map(seat, range(seats)), *skill, *LENGTH, *SUSPENSE, STAND_OFFS)
