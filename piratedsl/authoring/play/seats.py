"""Who sits where, and the bots among them."""

import random
from collections.abc import Sequence
from itertools import cycle, islice

from attrs import define

from piratedsl.engine.actions import Action, chosen
from piratedsl.engine.select import make_engine
from piratedsl.engine.state import State
from piratedsl.errors import InputError
from piratedsl.language.game import Game
from piratedsl.language.rules import Rules
from piratedsl.players.finding import BotLike, Bots, find_field
from piratedsl.players.loading import LoadedBot, load_bot
from piratedsl.players.spec import BotSpec, Source, UnfitBotError
from piratedsl.players.tracebacks import describe
from piratedsl.text import printable

Entrant = str | BotSpec  # a person's name, or a bot


def line_up(
    rules: Rules, bots: Bots | BotLike | None, people: Sequence[str], players: int | None, seat: int
) -> list[Entrant]:
    """Everyone by seat. The people sit side by side from `seat` on, and bots fill the rest."""
    names = [" ".join(printable(name).split()) for name in people]
    if not all(names):
        raise InputError("a person's name is empty")
    field = find_field(bots, rules)
    named = len(names) + (len(field) if bots else 0)
    players = players or max(named, rules.players[0])
    rules.tables(players)
    if named > players:
        raise InputError(f"{named} people and bots are named, for a game of {players}")
    if not 0 <= seat < players:
        raise InputError(f"there is no seat {seat}: seats run from 0 to {players - 1}")
    if not bots:
        field = [spec for spec in field if spec.bundled != "random"] or field
    for spec in field:
        spec.check(rules.name, rules.names)
    entrants: list[Entrant] = [*names, *islice(cycle(field), players - len(names))]
    return [*entrants[players - seat :], *entrants[: players - seat]]


@define
class BotSeat:
    """A bot in this process, so that its `print` and `breakpoint` work."""

    bot: LoadedBot
    game: Game
    rng: random.Random
    source: Source | None
    _started: bool = False

    @staticmethod
    def load(spec: BotSpec, rules: Rules, game: Game, rng: random.Random) -> "BotSeat":
        try:
            bot = load_bot(spec)
        except (UnfitBotError, KeyboardInterrupt):
            raise
        except BaseException as failure:
            raise InputError(f"{spec.label} cannot be loaded:\n{describe(failure)}") from None
        if bot.prepare:
            bot.prepare(rules, game)
        return BotSeat(bot, game, rng, spec.source)

    def choose(self, state: State, actions: Sequence[Action]) -> Action:
        if self.bot.start_game and not self._started:
            self._started = True
            self.bot.start_game()
        view = make_engine(self.game).view(state[:], self.rng)  # native, for bots that search
        return actions[chosen(self.bot.choose(view, actions), actions)]
