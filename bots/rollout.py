"""Plays any game: tries each action, finishes the game at random many times, and takes the best.

It is slow, so it plays only when asked for: --bot rollout:playouts=200
"""

from piratedsl import Bot


class Rollout(Bot):
    def __init__(self, playouts=100):
        self.playouts = int(playouts)

    def choose(self, view, actions):
        seat, here = view.seat, view.fork()

        def outlook(action):
            # Copies share their dice, so luck does not decide between the actions.
            position = here.copy()
            position.take(action)
            return position.playouts(self.playouts)[seat]

        return max(actions, key=outlook)
