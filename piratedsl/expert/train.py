"""Trains a model for each table of a game, with the self-play spread over a pool of workers."""

from collections.abc import Sequence
from functools import partial
from itertools import count
from numbers import Integral, Real

from piratedsl.diagnostics import GameError
from piratedsl.errors import InputError
from piratedsl.expert.generations import generations, train_network
from piratedsl.expert.judge import expert_code
from piratedsl.expert.model import Model
from piratedsl.expert.secrets.learning import train_policy
from piratedsl.expert.self_play import Experience, Session, play_session
from piratedsl.language.rules import Rules
from piratedsl.output.progress import OnProgress, no_progress
from piratedsl.workers.game_setup import GameSetup
from piratedsl.workers.pool import CallJob, Pool

LEAST_EFFORT, MOST_EFFORT = 0.001, 1000
DEFAULT_EFFORT, DEFAULT_SEED = 1.0, 0
_TRIAL_GAMES = 20


def check_training(effort: float, seed: int) -> None:
    if not (isinstance(effort, Real) and LEAST_EFFORT <= effort <= MOST_EFFORT):
        raise InputError(f"effort must be from {LEAST_EFFORT} to {MOST_EFFORT}, not {effort!r}")
    if not isinstance(seed, Integral):
        raise InputError(f"seed must be a whole number, not {seed!r}")


def train_model(
    rules: Rules,
    players: int,
    effort: float,
    seed: int,
    pool: Pool,
    progress: OnProgress = no_progress,
) -> Model:
    """Effort 1 takes about a minute on two cores. Several tables share it."""
    check_training(effort, seed)
    effort, seed = float(effort), int(seed)
    setup, games = GameSetup.of(rules, players, "native"), rules.tables(players)
    share, done = effort / len(games), count(1)

    def play(table: int, sessions: Sequence[Session]) -> list[Experience]:
        jobs = [CallJob(_play, (setup, table, session)) for session in sessions]
        return [experience for _, experience in pool.map(jobs)]

    def report() -> None:
        progress(next(done), generations(share) * len(games))

    networks, played = [], 0
    for table, game in enumerate(games):
        if game.secrets:
            network, more = train_policy(game, share, seed, generations(share), report)
        else:
            names, games_of = pool.run(CallJob(_input_names, (setup, table))), partial(play, table)
            network, more = train_network(names, game.seats, share, seed, games_of, report)
        networks.append(network)
        played += more
    return Model(rules.name, rules.digest, players, effort, seed, played, tuple(networks))


def _input_names(setup: GameSetup, table: int) -> tuple[str, ...]:
    """Self-play steers round the errors of a rule file, so a few real games look for them first."""
    engine = setup.engine(table)
    try:
        engine.playouts(engine.start((0, 0)), (0, 0), _TRIAL_GAMES)
    except GameError as failure:
        if not failure.endless:  # better play may end a game that random play does not
            raise
    return expert_code(setup.game(table)).names


def _play(setup: GameSetup, table: int, session: Session) -> Experience:
    return play_session(setup.game(table), session)
