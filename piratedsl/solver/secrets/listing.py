"""A mixed strategy as a table: the decisions that come up most, and the chance of each action."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from piratedsl.engine.state import State
from piratedsl.ir import code
from piratedsl.output.formats import Renderable
from piratedsl.solver.effort import Effort
from piratedsl.solver.secrets.answers import Actions, Answers
from piratedsl.solver.secrets.followed_bots import Player, graph_with
from piratedsl.solver.secrets.frequencies import Decisions
from piratedsl.solver.secrets.policy import MixedPolicy
from piratedsl.solver.secrets.wording import RARE, mixture, situations
from piratedsl.solver.strategy.decision_list import Row, Strategy
from piratedsl.solver.units import ValueUnits


@frozen
class MixedStrategy(Strategy):
    def described(self, units: ValueUnits, names_table: bool) -> list[Renderable]:
        from piratedsl.output.terminal import text

        if not self.rows:
            return ["", text("Nothing is decided while anything is hidden.")]
        title = "the commonest decisions that are made with something hidden"
        return self._tables(title, names_table)


def strategy_of(
    policy: MixedPolicy, bots: Sequence[Player | None], table: int, most_rows: int, effort: Effort
) -> MixedStrategy:
    """Of the seats with no bot. It has `most_rows` for each set of actions on offer."""
    outline, kinds = policy.code.outline, dict[str, list[tuple[State, Actions]]]()
    for answers, number in _commonest_first(policy, bots, effort):
        decision = outline.game.program[(seen := answers.seen(number))[0]].exit
        assert isinstance(decision, code.Decide)
        offered = ", ".join(outline.game.actions[target].name for target in decision.targets)
        if len(kind := kinds.setdefault(offered, [])) < most_rows:
            kind.append((seen, answers.actions[number]))
    rows = list[Row]()
    for offered, kind in kinds.items():
        whens = situations(outline, [seen for seen, _ in kind])
        for when, (seen, actions) in zip(whens, kind, strict=True):
            rows.append(Row(table, offered, when, mixture(policy.chances(seen, actions), actions)))
    return MixedStrategy(tuple(rows), None)


@frozen
class _CommonPlay:
    """A policy without its rare actions, which lead to most of a game's decisions."""

    _policy: MixedPolicy

    def chances(self, seen: State, actions: Actions) -> Sequence[float]:
        chances = self._policy.chances(seen, actions)
        least = max(chances) * RARE
        total = sum(chance for chance in chances if chance > least)
        return [chance / total if chance > least else 0.0 for chance in chances]


def _commonest_first(
    policy: MixedPolicy, bots: Sequence[Player | None], effort: Effort
) -> list[tuple[Answers, int]]:
    graph = graph_with(policy.code, [bot or _CommonPlay(policy) for bot in bots], effort)
    found = list[tuple[float, Answers, int]]()
    for seat, answers in enumerate(graph.answers):
        if not bots[seat] and len(answers):
            decisions = Decisions(graph, seat, answers)
            times = decisions.times().round(9) * ~decisions.is_open
            found += [(times[number], answers, number) for number in np.flatnonzero(times).tolist()]
    return [(answers, number) for _, answers, number in sorted(found, key=lambda each: -each[0])]
