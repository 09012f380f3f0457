"""Plays the solved strategy of any game that is small enough to solve.

The first run solves the game, and later ones find the solution on disk. `memory` is in gigabytes.
"""

from piratedsl import Bot, pure


@pure
class Perfect(Bot):
    def __init__(self, memory=4):
        self.memory = memory

    def _prepare(self, rules, game):
        from piratedsl.solver.effort import effort_of
        from piratedsl.solver.perfect_play import perfect_policy

        with effort_of(self.memory, progress=False) as effort:
            self.policy = perfect_policy(game, effort)

    def choose(self, view, actions):
        return actions[self.policy.choice(view)]
