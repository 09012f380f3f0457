"""Buccaneer Bones: keeps the dice that are alike, rerolls the rest, and never uses the mate."""

from piratedsl import pure

NEEDS = {"ships", "cup", "sail", "reroll", "adjust"}
FIELD = [""]


def steps(cup):
    """A pair is one step, and three alike are two."""
    return sum(min(cup.count(face) - 1, 2) for face in set(cup))


def adjusted(cup, face, by):
    dice = list(cup)
    dice[dice.index(face)] = (face + by - 1) % 6 + 1
    return dice


@pure
def choose(view, actions):
    if "sail" not in actions:
        return "pass" if "pass" in actions else actions[0]
    cup = view.cup
    loose = tuple(face for face in cup if cup.count(face) == 1)
    for action in actions:
        if action == "reroll" and action.args == (loose,):
            return action
    for action in actions:
        if action == "adjust" and steps(adjusted(cup, *action.args)) > steps(cup):
            return action
    return "sail"
