"""Midnight: keeps a 1 and a 4 as soon as they show, and then only high dice."""

from collections import Counter

from piratedsl import pure

NEEDS = {"cup", "kept", "need", "qualified", "keep"}
FIELD = [""]


@pure
def choose(view, actions):
    missing = Counter(view.need) - Counter(view.kept)
    found = missing & Counter(view.cup)
    keep = list(found.elements())
    rest = sorted((Counter(view.cup) - found).elements())
    # Until it has qualified, it leaves as many dice as it can to roll again.
    while rest and (not keep or (found == missing and rest[-1] >= good_enough(len(rest)))):
        keep.append(rest.pop())
    return next((action for action in actions if action.args == (tuple(sorted(keep)),)), actions[0])


def good_enough(dice):
    """The lowest face worth keeping out of so many dice."""
    return {1: 4, 2: 5}.get(dice, 6)
