"""Farkle: keeps few dice so as to roll many, and banks when the risk outweighs the gain."""

from piratedsl import pure

NEEDS = {"cup", "turn_total", "points", "keep", "roll", "bank"}
FIELD = [""]

# By the number of dice to roll: the chance of scoring at all, and roughly what rolling on adds.
SURVIVES = {1: 0.333, 2: 0.556, 3: 0.722, 4: 0.843, 5: 0.923, 6: 0.977}
ADDS = {1: 130, 2: 110, 3: 130, 4: 190, 5: 290, 6: 490}


def rolling_on(total, dice):
    dice = min(dice, 6) or 6  # none left means all six again
    return SURVIVES[dice] * total + ADDS[dice]


@pure
def choose(view, actions):
    total, in_cup = view.turn_total, len(view.cup)
    if "bank" in actions:
        best_rival = max((other.score for other in view.others), default=0)
        if best_rival >= view.goal:  # the last turn: only first place is worth banking
            return "bank" if view.score + total > best_rival else "roll"
        enough = total >= rolling_on(total, in_cup) or view.score + total >= view.goal
        return "bank" if enough else "roll"

    def worth(action):
        after = total + view.points(action.args[0])
        return max(after, rolling_on(after, in_cup - len(action.args[0])))

    return max((action for action in actions if action == "keep"), key=worth, default=actions[0])
