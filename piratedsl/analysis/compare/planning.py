"""Chooses each variant's bot and number of games. Timing never decides, so a seed repeats."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing

from attrs import evolve, field, frozen

from piratedsl.analysis.compare.exact import exact_figures
from piratedsl.analysis.compare.inputs import VariantSpec
from piratedsl.analysis.compare.lookahead.learning import Training, train
from piratedsl.analysis.compare.lookahead.player import Values
from piratedsl.analysis.compare.results.estimates import Figure
from piratedsl.analysis.compare.simulation import Matchup, SimulationTask
from piratedsl.engine.factory import native_engine
from piratedsl.players.finding import BotLike, find_bot
from piratedsl.players.spec import BotSpec
from piratedsl.tournament.sizing import default_games
from piratedsl.workers.pool import CallJob, Pool

LOOKAHEAD = "lookahead"
FEWEST_GAMES, _MOST_BY_DEFAULT = 30, 50_000
_WORK_A_VARIANT = 200_000_000  # moves that the lookahead tries
_DECISIONS_A_VARIANT = 1_000_000  # of the perfect bot
_BLOCKS, _LARGEST_BLOCK = 8, 20_000


@frozen
class Plan:
    subject: VariantSpec
    strong: BotSpec | Values
    games: int
    exact: Mapping[str, Figure] = field(factory=dict)

    @property
    def played_by(self) -> str:
        return LOOKAHEAD if isinstance(self.strong, Values) else self.strong.label

    @property
    def deals(self) -> dict[Matchup, int]:
        """A deal against random play is played from every seat."""
        seats = self.subject.game.seats
        if seats == 1:
            return {Matchup.STRONG: self.games, Matchup.RANDOM: self.games}
        skill = {Matchup.ONE_STRONG: max(FEWEST_GAMES, self.games // 4)}
        return {Matchup.STRONG: self.games} | ({} if "skill" in self.exact else skill)

    def blocks(self, seed: int) -> Iterator[SimulationTask]:
        size = min(-(-self.games // _BLOCKS), _LARGEST_BLOCK)
        for lineup, count in self.deals.items():
            for first in range(0, count, size):
                deals = range(first, min(first + size, count))
                yield SimulationTask(self.subject, self.strong, lineup, seed, deals)


def with_bot(subjects: Sequence[VariantSpec], bot: BotLike) -> list[Plan]:
    specs = [find_bot(bot, subject.rules) for subject in subjects]
    plans = []
    for subject, spec in zip(subjects, specs, strict=True):
        game = subject.game
        games = default_games(native_engine(game).decisions_per_game(), game.size, game.seats)
        plans.append(Plan(subject, spec, _rounded(games / 2)))
    return plans


def with_perfect_play(
    pool: Pool, subjects: Sequence[VariantSpec], memory: float
) -> list[Plan] | str:
    """Or else why one of them cannot be played so: all must be played alike to be compared."""
    calls = (CallJob(exact_figures, (s.rules, s.players, memory)) for s in subjects)
    plans = []
    with closing(pool.map(calls)) as results:
        for subject, (_, exact) in zip(subjects, results, strict=True):
            if isinstance(exact, str):
                return f"{subject.name} {exact}"
            spec = evolve(find_bot("perfect", subject.rules), arguments={"memory": memory})
            games = _rounded(_DECISIONS_A_VARIANT / (1 + exact["decisions"].value))
            plans.append(Plan(subject, spec, games, exact))
    return plans


def with_lookahead(pool: Pool, subjects: Sequence[VariantSpec]) -> list[Plan]:
    results = pool.map(CallJob(_trained, (subject,)) for subject in subjects)
    return [
        Plan(subject, training.values, _rounded(_WORK_A_VARIANT / training.work))
        for subject, (_, training) in zip(subjects, results, strict=True)
    ]


def _trained(subject: VariantSpec) -> Training:
    return train(subject.game)


def _rounded(games: float) -> int:
    """Down to one digit."""
    whole = int(min(max(games, FEWEST_GAMES), _MOST_BY_DEFAULT))
    return whole - whole % int(10 ** (len(str(whole)) - 1))
