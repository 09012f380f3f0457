"""A language for dice-game rules, and tools that play, rate and solve its games.

The names in `__all__` are the whole public interface. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from piratedsl.version import __version__

if TYPE_CHECKING:
    from piratedsl.analysis.coach.coaching import Coaching, coach
    from piratedsl.analysis.compare.results.comparison import Comparison
    from piratedsl.analysis.compare.run import compare
    from piratedsl.analysis.odds.distribution import Odds, odds
    from piratedsl.authoring.check.findings import Check, check
    from piratedsl.authoring.explain.explanation import Explanation, explain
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
    from piratedsl.ratings.standings import Standings
    from piratedsl.records.replay import Replay, replay
    from piratedsl.solver.limits import TooLargeError
    from piratedsl.solver.solve import Solution, solve
    from piratedsl.tournament.api import run_tournament

# Imported on first use, so that a bot file and `--help` load only what they need.
_HOMES = {
    "Action": "engine.actions",
    "Bot": "players.interface",
    "Check": "authoring.check.findings",
    "Coaching": "analysis.coach.coaching",
    "Comparison": "analysis.compare.results.comparison",
    "Explanation": "authoring.explain.explanation",
    "InputError": "errors",
    "League": "league.league",
    "Odds": "analysis.odds.distribution",
    "PirateError": "errors",
    "Position": "engine.position",
    "Replay": "records.replay",
    "Rules": "language.rules",
    "Solution": "solver.solve",
    "Standings": "ratings.standings",
    "TooLargeError": "solver.limits",
    "View": "engine.view",
    "catalogue": "players.catalogue",
    "check": "authoring.check.findings",
    "coach": "analysis.coach.coaching",
    "compare": "analysis.compare.run",
    "explain": "authoring.explain.explanation",
    "load_rules": "language.rules",
    "make_env": "learning.entry",
    "new_bot": "authoring.new",
    "new_rules": "authoring.new",
    "new_schema": "authoring.new",
    "odds": "analysis.odds.distribution",
    "play": "authoring.play.session",
    "pure": "players.interface",
    "replay": "records.replay",
    "run_tournament": "tournament.api",
    "solve": "solver.solve",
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
