"""Threes: keeps whatever gives the lowest score on average."""

from piratedsl import pure

NEEDS = {"cup", "free_face", "keep"}
FIELD = [""]

MEAN_COST = [0, 3, 4.389, 5.234, 5.834, 6.254]  # of 0 to 5 dice still to roll, played this way


@pure
def choose(view, actions):
    def cost(action):
        dice = action.args[0]
        left = min(len(view.cup) - len(dice), 5)
        return sum(face for face in dice if face != view.free_face) + MEAN_COST[left]

    return min((action for action in actions if action == "keep"), key=cost, default=actions[0])
