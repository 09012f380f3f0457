"""Button Men: captures the largest die that it can, with dice that stand to gain from a roll."""

from piratedsl import pure

NEEDS = {"hand", "captured", "size", "power", "skill"}
FIELD = [""]


def gain(view, action):
    used, target = action.args
    dice = used if action.name == "skill" else [used]
    return view.size([target]) + ((view.size(dice) + len(dice)) / 2 - sum(dice)) / 2


@pure
def choose(view, actions):
    return max(actions, key=lambda action: gain(view, action))
