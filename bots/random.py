"""Picks any legal action, in any game."""

FIELD = [""]


def choose(view, actions):
    return view.rng.choice(actions)
