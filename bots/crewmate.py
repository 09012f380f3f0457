"""Two Crews: plays for the crew's total, by how far it is behind and who is still to roll."""

from piratedsl import pure

NEEDS = {"booty", "lead", "partners", "opponents", "stand", "reroll"}
FIELD = [""]

USUAL_SCORE = 6


@pure
def choose(view, actions):
    if "stand" not in actions or "reroll" not in actions:
        return actions[0]  # a decision that a house rule has added

    def to_come(players):
        return sum(player.turns < view.turns for player in players)

    partners, opponents = to_come(view.partners), to_come(view.opponents)
    margin = view.lead + view.booty + USUAL_SCORE * (partners - opponents)
    if not opponents:
        return "stand" if margin > 0 else "reroll"
    enough = 7 + (view.rolls_left > 1) + (margin < -3) - (margin > 6)
    return "stand" if view.booty >= enough else "reroll"
