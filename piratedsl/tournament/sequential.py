"""Wald's sequential probability ratio test (1945), on a normal estimate of a bot's lead."""

import math
from typing import Literal, TypeAlias

import attrs

Outcome: TypeAlias = Literal["stronger", "not stronger", "undecided"]

ERROR_RATE = 0.05
_BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)


@attrs.frozen
class Decision:
    """A lead of `margin` against none. Either mistake is made at most one time in twenty."""

    challenger: str
    champion: str
    margin: float
    lead: float
    error: float  # the lead's standard error

    @property
    def log_likelihood_ratio(self) -> float:
        return self.margin * (self.lead - self.margin / 2) / self.error**2

    @property
    def outcome(self) -> Outcome:
        if abs(self.log_likelihood_ratio) < _BOUND:
            return "undecided"
        return "stronger" if self.log_likelihood_ratio > 0 else "not stronger"
