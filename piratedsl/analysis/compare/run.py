"""Runs a comparison."""

import math
import secrets
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from pathlib import Path

from attrs import evolve, frozen

from piratedsl.analysis.compare import planning
from piratedsl.analysis.compare.inputs import Question, RulesLike, Sweep, VariantSpec, subjects
from piratedsl.analysis.compare.planning import FEWEST_GAMES, Plan
from piratedsl.analysis.compare.results.comparison import Comparison
from piratedsl.analysis.compare.results.estimates import Figure, Sums
from piratedsl.analysis.compare.results.measures import (
    RANDOM_RESULT,
    RESULT,
    SUSPENSE,
    all_measures,
)
from piratedsl.analysis.compare.results.variant import Variant
from piratedsl.analysis.compare.simulation import STAND_OFFS, SimulationTask, simulate_task
from piratedsl.errors import InputError
from piratedsl.language.rules import Rules
from piratedsl.output.progress import OnProgress, progress_bar
from piratedsl.players.finding import BotLike
from piratedsl.players.spec import BotSpec
from piratedsl.solver import limits
from piratedsl.text import in_words
from piratedsl.workers.factory import open_pool
from piratedsl.workers.lost_bots import explain
from piratedsl.workers.pool import Pool
from piratedsl.workers.supervisor import TimeLimits, Worker, WorkerLostError

_MOST_GAMES = 10**9


def compare(
    rules: RulesLike | Iterable[RulesLike],
    *,
    sweep: Sweep | None = None,
    of: str | Iterable[str] = (),
    final: str | Iterable[str] = (),
    bot: BotLike | None = None,
    simulate: bool = False,
    players: int | None = None,
    games: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    memory: float = limits.COMPARE_MEMORY,
    time_limit: float | None = None,
    progress: bool = False,
) -> Comparison:
    """Set rule files side by side. The keywords are the flags of `pirate-sim compare`.

    print(compare("ship-deck", sweep={"rolls": range(2, 7)}, of="booty"))
    """
    if games is not None and not (
        isinstance(games, Integral) and FEWEST_GAMES <= games <= _MOST_GAMES
    ):
        raise InputError(f"games must be from {FEWEST_GAMES} to {_MOST_GAMES:,}, not {games!r}.")
    limits.checked_memory(memory)
    allowed = TimeLimits.of(time_limit)
    sources = [rules] if isinstance(rules, str | Path | Rules) else list(rules)
    questions = [*_questions(of, final=False), *_questions(final, final=True)]
    seed = secrets.randbelow(10**9) if seed is None else int(seed)
    with (
        open_pool(jobs, preload=[planning.__name__]) as pool,
        progress_bar("games", progress) as report,
    ):
        found = subjects(sources, sweep or {}, players, questions)
        plans, manner = _plans(pool, found, bot, simulate, memory)
        plans = [evolve(plan, games=int(games or plan.games)) for plan in plans]
        sums = _play(pool, plans, seed, allowed, report)
    variants = tuple(_variant(plan, sums[plan.subject.name]) for plan in plans)
    notes = (manner, *_notes(variants), *_stand_offs(sums))
    return Comparison(_title(found, sweep or {}), seed, variants, notes)


def _questions(texts: str | Iterable[str], final: bool) -> Iterable[Question]:
    questions = (Question(text, final) for text in ([texts] if isinstance(texts, str) else texts))
    return {question.title: question for question in questions}.values()


def _plans(
    pool: Pool, found: Sequence[VariantSpec], bot: BotLike | None, simulate: bool, memory: float
) -> tuple[list[Plan], str]:
    if bot is not None:
        plans = planning.with_bot(found, bot)
        return plans, f"Played by {plans[0].played_by}."
    reason = ""
    if not simulate:
        solved = planning.with_perfect_play(pool, found, memory)
        if not isinstance(solved, str):
            return solved, "Played perfectly."
        reason = f", as {solved}"
    return planning.with_lookahead(pool, found), f"Played by a bot that looks ahead{reason}."


@frozen
class _Job:
    block: SimulationTask
    allowed: TimeLimits

    def __call__(self, worker: Worker) -> Sums:
        bot = self.block.strong
        if not isinstance(bot, BotSpec):
            return worker.watch(TimeLimits(math.inf, math.inf), simulate_task, self.block)
        try:
            return worker.watch(self.allowed, simulate_task, self.block)
        except WorkerLostError as lost:
            cause = explain(lost, bot, self.allowed)
            raise InputError(f"{bot.label} failed in {self.block.subject.name}:\n{cause}") from None


def _play(
    pool: Pool, plans: Sequence[Plan], seed: int, allowed: TimeLimits, report: OnProgress
) -> dict[str, Sums]:
    sums = {plan.subject.name: Sums() for plan in plans}
    done, total = 0, sum(count for plan in plans for count in plan.deals.values())
    report(done, total)
    for job, part in pool.map(
        _Job(block, allowed) for plan in plans for block in plan.blocks(seed)
    ):
        for key, amount in part.items():
            sums[job.block.subject.name].add(key, amount)
        report(done := done + len(job.block.deals), total)
    return sums


def _variant(plan: Plan, sums: Sums) -> Variant:
    subject, game, figures = plan.subject, plan.subject.game, dict[str, Figure]()
    for measure in all_measures(game.seats):
        # The lead is followed in a block only if the ranking can be worked out after every round.
        whole = measure not in SUSPENSE or (
            measure.key in sums and sums[measure.key][0, 0] == plan.games
        )
        if measure.key in plan.exact:
            figures[measure.key] = plan.exact[measure.key]
        elif measure.key in sums and whole:
            least = -math.inf if measure in (RESULT, RANDOM_RESULT) else 0
            figures[measure.key] = sums.mean(
                measure.key, least, 1 if measure.is_share else math.inf
            )
    spreads = {question.title: sums.spread(term) for question, term in subject.terms.items()}
    return Variant(
        name=subject.name,
        players=subject.players,
        seats=game.seats,
        result_name=game.result_name,
        played_by=plan.played_by,
        games=plan.games,
        figures=figures,
        rules={name: sums.mean(("rules", name), 0) for name in game.rule_names},
        actions={kind.name: sums.mean(("actions", kind.name), 0) for kind in game.actions.values()},
        expressions={title: spread for title, spread in spreads.items() if spread},
    )


def _title(found: Sequence[VariantSpec], sweep: Sweep) -> str:
    names = list({subject.rules.name: None for subject in found})
    title = in_words(names) if len(names) < 3 else f"{names[0]} and {len(names) - 1} other games"
    counts = {subject.players for subject in found}
    players = "" if len(counts) > 1 else ", solo" if counts == {1} else f", {counts.pop()} players"
    return f"{title}{' by ' * bool(sweep)}{' and '.join(sweep)}{players}"


def _notes(variants: Sequence[Variant]) -> Iterator[str]:
    yield "A figure is exact, or has its 95% interval after ±."
    if any(variant.seats < variant.players for variant in variants):
        yield "Where the players fill several tables, the figures are those of the first."


def _stand_offs(sums: dict[str, Sums]) -> Iterator[str]:
    for name, each in sums.items():
        if STAND_OFFS in each and (share := each.mean(STAND_OFFS).value):
            yield (
                f"In {name}, {100 * share:.3g}% of games were stand-offs that random play had to "
                "finish, so its figures say little. Can good players avoid the end for ever?"
            )
