"""A final's budget, cut into stages. In each stage every line-up plays equally often."""

import attrs

from piratedsl.league.store.final import FinalPlan

_GROWTH = 4  # few looks lose little certainty
_FIRST_DEALS = 50  # for each line-up: with fewer, ratings are too far from normal to test
_WORTH_PLAYING = 1.25  # times the games so far


def stages(budget: int, one_deal_each: int) -> list[int]:
    """The games in all at the end of each stage. `one_deal_each` is the smallest fair stage."""
    totals = [budget]
    while totals[0] // _GROWTH >= _FIRST_DEALS * one_deal_each:
        totals.insert(0, totals[0] // _GROWTH)
    return totals


def stage_games(plan: FinalPlan) -> int:
    return plan.stages[plan.stage] - [0, *plan.stages][plan.stage]


def advanced(plan: FinalPlan, seconds: float) -> FinalPlan | None:
    """The plan at its next stage, cut down to the time left. None if the budget is spent."""
    stage, so_far = plan.stage + 1, plan.stages[plan.stage]
    in_time = so_far * 60 * plan.minutes / max(seconds, 1e-3)
    if stage == len(plan.stages) or in_time < _WORTH_PLAYING * so_far:
        return None
    totals = list(plan.stages)
    totals[stage] = int(min(totals[stage], in_time))
    return attrs.evolve(plan, stage=stage, stages=totals)
