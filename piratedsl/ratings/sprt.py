"""Wald's sequential probability ratio test (1945), on a normal estimate of a bot's lead."""

import math
from typing import Literal, TypeAlias

import attrs

SprtOutcome: TypeAlias = Literal["stronger", "no worse", "not stronger", "worse", "undecided"]

ERROR_RATE = 0.05  # of either mistake
_THRESHOLD = math.log((1 - ERROR_RATE) / ERROR_RATE)


@attrs.frozen
class SprtResult:
    """The test of whether the challenger leads by the lower bound or by the upper, so far."""

    challenger: str
    champion: str
    margin: float  # between the bounds
    lead: float
    error: float  # the lead's standard error
    lower_bound: float = 0.0

    @property
    def upper_bound(self) -> float:
        return self.lower_bound + self.margin

    @property
    def log_likelihood_ratio(self) -> float:
        return self.margin * (self.lead - self.lower_bound - self.margin / 2) / self.error**2

    @property
    def outcome(self) -> SprtOutcome:
        """Passing shows a lead above the lower bound, and failing one below the upper."""
        if abs(self.log_likelihood_ratio) < _THRESHOLD:
            return "undecided"
        if self.log_likelihood_ratio > 0:
            return "stronger" if self.lower_bound >= 0 else "no worse"
        return "not stronger" if self.upper_bound > 0 else "worse"
