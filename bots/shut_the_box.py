"""Shut the Box: shuts the highest tiles it can, as low ones are easier to use later."""

from piratedsl import pure

NEEDS = {"open", "shut"}
FIELD = [""]


@pure
def choose(view, actions):
    shuts = (action for action in actions if action == "shut")
    return max(shuts, key=lambda action: action.args[0][::-1], default=actions[0])
