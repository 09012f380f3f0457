"""A language for dice-game rules, and tools that play, rate and solve its games.

The names in `__all__` are the whole public interface. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from piratedsl.version import __version__

if TYPE_CHECKING:
    from piratedsl.analysis.coach import Coaching, coach
    from piratedsl.analysis.compare.comparison import Comparison
    from piratedsl.analysis.compare.run import compare
    from piratedsl.analysis.limits import TooLargeError
    from piratedsl.analysis.odds import Odds, odds
    from piratedsl.analysis.solve import Solution, solve
    from piratedsl.authoring.check import Check, check
    from piratedsl.authoring.explain import Explanation, explain
    from piratedsl.authoring.new import new_bot, new_rules, new_schema
    from piratedsl.authoring.play.session import play
    from piratedsl.engine.actions import Action
    from piratedsl.engine.position import Position
    from piratedsl.engine.view import View
    from piratedsl.errors import InputError, PirateError
    from piratedsl.language.rules import Rules, load_rules
    from piratedsl.league.league import League
    from piratedsl.learning.entry import make_env
    from piratedsl.players.catalogue import catalogue
    from piratedsl.players.interface import Bot, pure
    from piratedsl.records.replay import Replay, replay
    from piratedsl.tournament.runner import run_tournament
    from piratedsl.tournament.standings import Standings

# Imported on first use, so that a bot file and `--help` load only what they need.
_HOMES = {
    "Action": "engine.actions",
    "Bot": "players.interface",
    "Check": "authoring.check",
    "Coaching": "analysis.coach",
    "Comparison": "analysis.compare.comparison",
    "Explanation": "authoring.explain",
    "InputError": "errors",
    "League": "league.league",
    "Odds": "analysis.odds",
    "PirateError": "errors",
    "Position": "engine.position",
    "Replay": "records.replay",
    "Rules": "language.rules",
    "Solution": "analysis.solve",
    "Standings": "tournament.standings",
    "TooLargeError": "analysis.limits",
    "View": "engine.view",
    "catalogue": "players.catalogue",
    "check": "authoring.check",
    "coach": "analysis.coach",
    "compare": "analysis.compare.run",
    "explain": "authoring.explain",
    "load_rules": "language.rules",
    "make_env": "learning.entry",
    "new_bot": "authoring.new",
    "new_rules": "authoring.new",
    "new_schema": "authoring.new",
    "odds": "analysis.odds",
    "play": "authoring.play.session",
    "pure": "players.interface",
    "replay": "records.replay",
    "run_tournament": "tournament.runner",
    "solve": "analysis.solve",
}

__all__ = [
    "Action",
    "Bot",
    "Check",
    "Coaching",
    "Comparison",
    "Explanation",
    "InputError",
    "League",
    "Odds",
    "PirateError",
    "Position",
    "Replay",
    "Rules",
    "Solution",
    "Standings",
    "TooLargeError",
    "View",
    "__version__",
    "catalogue",
    "check",
    "coach",
    "compare",
    "explain",
    "load_rules",
    "make_env",
    "new_bot",
    "new_rules",
    "new_schema",
    "odds",
    "play",
    "pure",
    "replay",
    "run_tournament",
    "solve",
]


def __dir__() -> list[str]:
    return list(__all__)


if not TYPE_CHECKING:  # a type checker would take every misspelt name for one of these

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'piratedsl' has no attribute {name!r}")
        return getattr(import_module(f"piratedsl.{_HOMES[name]}"), name)
