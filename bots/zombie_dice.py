"""Zombie Dice: throws while one more throw gains more brains, on average, than it puts at risk."""

from math import prod

from piratedsl import pure

NEEDS = {"held", "cup", "brains", "shotguns", "goal", "throw", "stop"}
FIELD = [""]


def chances(view, face):
    """Of the face, on each of the next three dice. One from the cup counts as its average."""

    def chance(die):
        return getattr(view, die.kind).count(face) / len(getattr(view, die.kind))

    cup = view.cup or view.eaten or view.held
    blind = sum(map(chance, cup)) / len(cup)
    return [*map(chance, view.held), blind, blind, blind][:3]


def risk(view):
    """The chance that the throw brings the third shotgun."""
    shots = chances(view, "shotgun")
    none, all_three = prod(1 - shot for shot in shots), prod(shots)
    one = sum(
        shot * prod(1 - s for s in shots[:at] + shots[at + 1 :]) for at, shot in enumerate(shots)
    )
    return [all_three, 1 - none - one, 1 - none][view.shotguns]


@pure
def choose(view, actions):
    total = view.score + view.brains
    best = max((rival.score for rival in view.others), default=0)
    if best >= view.goal or total >= view.goal:
        return "stop" if total > best else "throw"
    lost = risk(view)
    return "throw" if (1 - lost) * sum(chances(view, "brain")) > lost * view.brains else "stop"
