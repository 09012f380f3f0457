"""Keeps trained models in the cache folder, so that each is trained once."""

import hashlib
import sys

from piratedsl import cache
from piratedsl.errors import InputError
from piratedsl.expert.model import VERSION, Model
from piratedsl.expert.train import DEFAULT_EFFORT, DEFAULT_SEED, check_training, train_model
from piratedsl.language.rules import Rules
from piratedsl.output.progress import progress_bar
from piratedsl.text import printable
from piratedsl.workers.pool import Pool


def cached_model(
    rules: Rules, players: int, effort: float = DEFAULT_EFFORT, seed: int = DEFAULT_SEED
) -> Model | None:
    check_training(effort, seed)
    name = _name(rules, players, effort, seed)
    try:
        return Model.from_bytes(cache.read(name) or b"", name)
    except InputError:  # it is absent, or of no use
        return None


def trained_model(
    rules: Rules,
    players: int,
    pool: Pool,
    effort: float = DEFAULT_EFFORT,
    seed: int = DEFAULT_SEED,
    progress: bool = False,
) -> Model:
    """The cached model, or else a new one. Call it outside any other progress bar."""
    if model := cached_model(rules, players, effort, seed):
        return model
    if progress:
        game = printable(rules.name) + f" for {players}" * (players > 1)
        print(f"Training expert on {game}. Later runs reuse the model.", file=sys.stderr)
    return train_and_cache(rules, players, pool, effort, seed, progress)


def train_and_cache(
    rules: Rules, players: int, pool: Pool, effort: float, seed: int, progress: bool
) -> Model:
    with progress_bar("generations of training", progress) as report:
        model = train_model(rules, players, effort, seed, pool, report)
    cache.write(_name(rules, players, effort, seed), model.to_bytes())
    return model


def _name(rules: Rules, players: int, effort: float, seed: int) -> str:
    key = repr((rules.digest, players, float(effort), int(seed)))
    return f"model-{VERSION}-{hashlib.sha256(key.encode()).hexdigest()[:32]}"
