"""Hog: throws `dice` dice at once, or fewer when those are likely to reach the goal."""

from math import ceil

from piratedsl import Bot, pure

NEEDS = {"score", "goal", "most", "throw"}
FIELD = ["dice=4", "dice=6"]
MEAN_FACE = 4  # of a die that is not a 1


@pure
class Hog(Bot):
    def __init__(self, dice=6):
        self.dice = int(dice)

    def choose(self, view, actions):
        wanted = min(self.dice, ceil((view.goal - view.score) / MEAN_FACE))
        return min(actions, key=lambda action: abs(action.args[0] - wanted))
