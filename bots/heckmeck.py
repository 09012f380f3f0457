"""Heckmeck: keeps the dice that leave the best total in sight, and takes the first tile it can."""

from piratedsl import pure

NEEDS = {"kept", "grill", "keep", "claim", "steal"}
FIELD = [""]
SPARE_DIE = 3.2  # about what a die that is left to roll will add


def promise(view, face):
    alike = view.cup.count(face)
    worth = 5 if face == "worm" else face
    return alike * (worth - SPARE_DIE) + 3 * (face == "worm")


@pure
def choose(view, actions):
    if actions[0].name == "keep":
        return max(actions, key=lambda action: promise(view, action.args[0]))
    return next(name for name in ("steal", "claim", "roll") if name in actions)
