"""Plays any game strongly: it plans each turn exactly, and has learnt what positions are worth.

In a game with secrets it has learnt a mixed strategy, from what its own seat sees.

The first run trains it, and later ones find the model on disk. `effort` 1 takes about a minute.
`model` names a file that `pirate-sim train` wrote.
"""

from piratedsl import Bot, pure


@pure
class Expert(Bot):
    def __init__(self, model=None, effort=1, seed=0):
        self.model = model  # the command has put the model's bytes in place of all three

    def _prepare(self, rules, game):
        from piratedsl.expert.player import any_player_from

        self.player = any_player_from(self.model, game)

    def choose(self, view, actions):
        return self.player.choose(view, actions)
