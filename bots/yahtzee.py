"""Yahtzee: draws to a straight or to more alike, and fills the box that most beats its par."""

from collections import Counter

from piratedsl import pure

NEEDS = {"cup", "filled", "points", "fill", "reroll"}
FIELD = [""]

UPPER = ("ones", "twos", "threes", "fours", "fives", "sixes")
# About what each box brings if it is left for later.
PAR = dict(zip(UPPER, (2, 5, 8, 11, 14, 17), strict=True)) | {
    "three_of_a_kind": 18,
    "four_of_a_kind": 11,
    "full_house": 17,
    "small_straight": 25,
    "large_straight": 24,
    "yahtzee": 13,
    "chance": 22,
}
UPPER_WEIGHT = 1.7  # upper boxes also count towards the bonus


def profit(view, box):
    return (view.points(box) - PAR.get(box, 0)) * (UPPER_WEIGHT if box in UPPER else 1)


def worth_keeping(view, best_box):
    cup, filled = view.cup, view.filled
    if best_box in ("full_house", "large_straight", "yahtzee") and view.points(best_box):
        return cup
    run = max((set(cup) & set(range(low, low + 4)) for low in (2, 1, 3)), key=len)
    open_faces = [face for face, box in enumerate(UPPER, 1) if not filled[box]]
    face = max(cup, key=lambda face: (cup.count(face) + 1.5 * (face in open_faces), face))
    wants_run = not (filled["small_straight"] and filled["large_straight"])
    promising = cup.count(face) >= (2 if face in open_faces else 3)
    if wants_run and (len(run) == 4 or (len(run) == 3 and not promising)):
        return run
    return [face] * cup.count(face)


@pure
def choose(view, actions):
    fills = [action for action in actions if action == "fill"]
    if not fills:
        return actions[0]  # a decision that a house rule has added
    best = max(fills, key=lambda action: profit(view, action.args[0]))
    loose = Counter(view.cup) - Counter(worth_keeping(view, best.args[0]))
    wanted = (tuple(sorted(loose.elements())),)
    return next((action for action in actions if action.args == wanted), best)
