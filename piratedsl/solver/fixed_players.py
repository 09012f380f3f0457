"""Turns a bot that the user names into a player whose choices the solver must follow."""

from piratedsl.ir.game import Game
from piratedsl.language.rules import Rules
from piratedsl.players.loading import load_bot
from piratedsl.players.spec import BotSpec
from piratedsl.solver.bot_queries import QueriedBot
from piratedsl.solver.effort import Effort
from piratedsl.solver.perfect_play import perfect_policy
from piratedsl.solver.search.explorer import Player


def player_for(spec: BotSpec | None, rules: Rules, game: Game, effort: Effort) -> Player:
    if spec is None:
        return None
    if spec.is_perfect:
        load_bot(spec)  # checks its parameters
        memory = spec.arguments.get("memory", effort.memory)
        return perfect_policy(game, Effort(memory, effort.report))
    return QueriedBot(spec, rules, game, effort.clock_for(spec))
