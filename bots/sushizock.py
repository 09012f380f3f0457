"""Sushizock: takes the best tile on offer, and rolls on while all of them are poor."""

from piratedsl import pure

NEEDS = {"shown", "sushi_row", "bone_row", "keep", "take_sushi", "take_bone"}
FIELD = [""]
GOOD_ENOUGH = 1.5


def gain(view, action):
    """A tile is worth more while the stack that it goes on is the lower one."""
    is_sushi, spare_sushi = "sushi" in action.name, len(view.sushis) - len(view.bones)
    if action.args:
        seat, height = action.args
        rival = next(other for other in view.others if other.seat == seat)
        tile = (rival.sushis if is_sushi else rival.bones)[height - 1]
    else:
        row = view.sushi_row if is_sushi else view.bone_row
        tile = row[view.shown.count("sushi" if is_sushi else "bone") - 1]
    if is_sushi:
        return tile * (1 if spare_sushi < 1 else 0.4) + len(action.args)
    return tile + (4 if spare_sushi > 0 else 1.5)


@pure
def choose(view, actions):
    keeps = [action for action in actions if action.name == "keep"]
    tiles = [action for action in actions if action.name != "keep"]
    best = max(tiles, key=lambda action: gain(view, action), default=None)
    if best and (not keeps or gain(view, best) >= GOOD_ENOUGH):
        return best
    return min(keeps, key=lambda action: len(action.args[0]))
