"""Ship Deck: stands on a booty of `at` or more."""

from piratedsl import Bot, pure

NEEDS = {"booty", "stand", "reroll"}
FIELD = ["at=7", "at=8", "at=9"]


@pure
class Hold(Bot):
    def __init__(self, at=8):
        self.at = int(at)

    def choose(self, view, actions):
        if "stand" not in actions or "reroll" not in actions:
            return actions[0]  # a decision that a house rule has added
        return "stand" if view.booty >= self.at else "reroll"
