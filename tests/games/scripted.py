"""Games played from a script, and many games played by bots."""

import math
import tempfile
from functools import cache
from pathlib import Path
from random import Random

from piratedsl.engine.factory import make_engine
from piratedsl.engine.position import Position
from piratedsl.engine.seats import Seat
from piratedsl.language.rules import load_rules
from piratedsl.players.finding import find_bot
from piratedsl.players.loading import load_bot


@cache
def rules_of(names, **settings):
    """A bundled game, or several joined by "+" as `extends` would join them."""
    if "+" not in names:
        return load_rules(names, settings)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "combined.yaml")
        path.write_text(f"extends: [{names.replace('+', ', ')}]\n")
        return load_rules(path, settings)


def spelt(action):
    """An action as a script has it: stand, reroll:126, adjust:6,-1, fill:chance."""
    words = ("".join(map(str, a)) if isinstance(a, tuple) else str(a) for a in action.args)
    return f"{action.name}:{','.join(words)}" if action.args else action.name


class Script:
    def __init__(self, names, players=None, *, engine, table=1, **settings):
        rules = rules_of(names, **settings)
        self.position = Position(rules, players, manual_dice=True, engine=engine, table=table)

    def play(self, script):
        """Each word is the faces of a roll, such as 64422, or an action."""
        for word in script.split():
            if word.isdigit():
                self.position.roll([int(face) for face in word])
            else:
                assert word in self.legal, f"{word} is not among {sorted(self.legal)}"
                self.position.take(next(a for a in self.position.actions if spelt(a) == word))
        return self

    @property
    def view(self):
        return self.position.view()

    @property
    def legal(self):
        return {spelt(action) for action in self.position.actions}

    def offered(self, name):
        """The arguments with which an action is legal."""
        return {word.partition(":")[2] for word in self.legal if word.startswith(f"{name}:")}

    def each(self, name):
        """A value, seat by seat."""
        return [getattr(self.position.view(seat), name) for seat in range(self.view.players)]

    def __getattr__(self, name):
        return getattr(self.position, name)


def simulate(rules, bots, games, *, players=None, engine="native"):
    """The outcomes at the first table, where the bots sit in this order throughout."""
    game = rules.tables(players or len(bots))[0]
    loaded = [load_bot(find_bot(bot, rules)) for bot in bots[: game.seats]]
    seats = [Seat(bot.choose, Random(seat), bot.pure_key) for seat, bot in enumerate(loaded)]
    outcomes = make_engine(game, engine).play(seats, (2718, 2818), range(games))
    for fault in outcomes.faults.values():
        raise fault.error
    return outcomes


def shares(outcomes, seat=0):
    won = outcomes.places == 0
    return won[:, seat] / won.sum(axis=1)


def standard_error(samples):
    return samples.std() / math.sqrt(len(samples))


def assert_near(samples, figure):
    assert abs(samples.mean() - figure) < 4 * standard_error(samples), samples.mean()
