"""From the bots that a user names to the players that the solver follows."""

from piratedsl.analysis.explore import Effort
from piratedsl.analysis.explorer import Player
from piratedsl.analysis.policy import perfect_policy
from piratedsl.analysis.seated import SeatedBot
from piratedsl.language.game import Game
from piratedsl.language.rules import Rules
from piratedsl.players.loading import load_bot
from piratedsl.players.spec import BotSpec


def player_for(spec: BotSpec | None, rules: Rules, game: Game, effort: Effort) -> Player:
    if spec is None:
        return None
    if spec.is_perfect:
        load_bot(spec)  # checks its parameters
        memory = spec.arguments.get("memory", effort.memory)
        return perfect_policy(game, Effort(memory, effort.report))
    return SeatedBot(spec, rules, game, effort.clock_for(spec))
