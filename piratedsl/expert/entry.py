"""Gives `expert` its model before it is entered, so that it travels to workers as plain data."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from piratedsl.errors import InputError
from piratedsl.players.loading import load_bot
from piratedsl.players.spec import BotSpec

if TYPE_CHECKING:
    from piratedsl.language.rules import Rules
    from piratedsl.workers.pool import Pool


def with_model(
    spec: BotSpec,
    rules: "Rules",
    players: int | None,
    pool: "Pool | None" = None,
    progress: bool = False,
) -> BotSpec:
    """`expert` with its model read, recalled or trained. Any other bot is returned as it is.

    With no pool, one is opened if there is training to do.
    """
    if not spec.is_expert or isinstance(spec.arguments.get("model"), bytes):
        return spec
    from piratedsl.expert.model import Model  # late: most runs have no need of numpy here
    from piratedsl.expert.model_cache import cached_model, trained_model
    from piratedsl.workers.factory import open_pool

    load_bot(spec)  # checks its parameters
    players = sum(game.seats for game in rules.tables(players))
    training = dict(spec.arguments)
    if (path := training.pop("model", None)) is not None:
        if training:
            raise InputError(f"{spec.label}: a model is trained already, so give it alone.")
        model = Model.read(Path(str(path)).expanduser())
        model.check_fits(rules, players, str(path))
    elif cached := cached_model(rules, players, **training):
        model = cached
    else:
        with nullcontext(pool) if pool else open_pool() as workers:
            model = trained_model(rules, players, workers, **training, progress=progress)
    return attrs.evolve(spec, arguments={"model": model.to_bytes()})
