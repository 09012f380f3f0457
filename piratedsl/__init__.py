"""A language for dice-game rules, and tools that play, rate and solve its games.

The names in `__all__` are the whole public interface. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from piratedsl.version import __version__

if TYPE_CHECKING:
    from piratedsl.engine.actions import Action
    from piratedsl.engine.position import Position
    from piratedsl.engine.view import View
    from piratedsl.errors import InputError, PirateError
    from piratedsl.language.rules import Rules, load_rules
    from piratedsl.learning.entry import make_env
    from piratedsl.players.interface import Bot, pure
    from piratedsl.tournament.runner import run_tournament
    from piratedsl.tournament.standings import Standings

# Imported on first use, so that a bot file and `--help` load only what they need.
_HOMES = {
    "Action": "engine.actions",
    "Bot": "players.interface",
    "InputError": "errors",
    "PirateError": "errors",
    "Position": "engine.position",
    "Rules": "language.rules",
    "Standings": "tournament.standings",
    "View": "engine.view",
    "load_rules": "language.rules",
    "make_env": "learning.entry",
    "pure": "players.interface",
    "run_tournament": "tournament.runner",
}

__all__ = [
    "Action",
    "Bot",
    "InputError",
    "PirateError",
    "Position",
    "Rules",
    "Standings",
    "View",
    "__version__",
    "load_rules",
    "make_env",
    "pure",
    "run_tournament",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'piratedsl' has no attribute {name!r}")
    return getattr(import_module(f"piratedsl.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
