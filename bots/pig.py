"""Pig: holds once the turn's total reaches `at`, or would reach the goal."""

from piratedsl import Bot, pure

NEEDS = {"turn_total", "score", "goal", "roll", "hold"}
FIELD = ["at=15", "at=20", "at=25"]


@pure
class Pig(Bot):
    def __init__(self, at=20):
        self.at = int(at)

    def choose(self, view, actions):
        enough = view.turn_total >= self.at or view.score + view.turn_total >= view.goal
        return "hold" if enough else "roll"
