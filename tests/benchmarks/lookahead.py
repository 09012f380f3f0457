"""How well the bot of `compare` plays, against bots that were written for each game."""

from random import Random

import numpy as np

from piratedsl.analysis.compare.lookahead.learning import BREADTH, train
from piratedsl.analysis.compare.lookahead.player import lookahead_for
from piratedsl.engine.factory import native_engine
from piratedsl.engine.seats import Seat
from piratedsl.language.rules import load_rules
from piratedsl.players.finding import find_bot
from piratedsl.players.loading import load_bot

MATCHES = [
    ("ship-deck", "perfect", 10_000),
    ("pig", "pig:at=20", 3000),
    ("buccaneer-bones", "navigator", 1000),
    ("farkle", "farkle", 1000),
    ("shut-the-box", "shut_the_box", 3000),
    ("threes", "threes", 10_000),
    ("yahtzee", "yahtzee", 500),
]


def shares(name, rival, deals):
    """By deal, which is played from both seats."""
    rules, luck = load_rules(name), Random(1)
    game = rules.tables(2)[0]
    player, engine, bot = lookahead_for(game), native_engine(game), load_bot(find_bot(rival, rules))
    player.use(train(game).values, BREADTH)
    if bot.prepare:
        bot.prepare(rules, game)
    state = engine.workspace.bots.state
    own = Seat(lambda _view, actions: player.choose(state, actions, luck.getrandbits(63)))
    other, total = Seat(bot.choose, pure_key=bot.pure_key), np.zeros(deals)
    for seat, seats in enumerate(([own, other], [other, own])):
        outcomes = engine.play(seats, (1, 2), range(deals))
        assert not outcomes.faults
        won = outcomes.places == 0
        total += won[:, seat] / won.sum(axis=1) / 2
    return total


if __name__ == "__main__":
    for name, rival, deals in MATCHES:
        won = shares(name, rival, deals)
        print(f"{name} against {rival}: {won.mean():.1%} ±{196 * won.std() / deals**0.5:.1f}")
