"""The way in to the environment, which works without the optional extra until it is called."""

from pathlib import Path
from typing import TYPE_CHECKING

from piratedsl.errors import MissingExtraError
from piratedsl.language.rules import Rules, load_rules

if TYPE_CHECKING:
    from piratedsl.learning.environment import Environment


def make_env(
    rules: Rules | str | Path,
    players: int | None = None,
    *,
    table: int = 1,
    render_mode: str | None = None,
) -> "Environment":
    """The game as a PettingZoo AEC environment with action masks. Needs the `learn` extra.

    env = make_env("crows-nest")
    env.reset(seed=1)
    """
    try:
        from piratedsl.learning.environment import Environment
    except ModuleNotFoundError as error:
        raise MissingExtraError("make_env", "learn") from error
    return Environment(load_rules(rules), players, table, render_mode)
