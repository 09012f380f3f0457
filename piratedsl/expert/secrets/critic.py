"""Says how well each decision of self-play turned out. It serves training, and is then dropped.

It sees every secret, so it can tell a good deal from a good choice, and the policy is not praised
for its luck.
"""

import numpy as np

from piratedsl.expert.features import Singles
from piratedsl.expert.network import Network
from piratedsl.expert.secrets.self_play import Decisions
from piratedsl.expert.secrets.strategy import softmax
from piratedsl.ir.game import Game

_TRACE = 0.6  # lambda


def judged(critic: Network, game: Game, played: Decisions) -> tuple[Singles, Singles]:
    """For each decision in turn, the critic's target, and the chooser's advantage."""
    steps, games, width = played.whole.shape
    outputs = critic.run(played.whole.reshape(-1, width))
    worths = outputs * critic.spread + critic.centre if game.solo else softmax(outputs)
    seats, choosers = np.arange(game.seats), played.seats[..., None]
    values = np.take_along_axis(
        worths.reshape(steps, games, -1), (seats - choosers) % game.seats, 2
    )
    # The network splits a team's share among its seats.
    partners = np.array(
        [[b in game.teams.of(a) for b in seats] for a in seats.tolist()], np.float32
    )
    payoffs = played.payoffs / partners.sum(axis=1)

    returns, onward = np.empty_like(payoffs), values[-1]
    for step in reversed(range(steps - 1)):
        returns[step] = np.where(played.ended[step, :, None], payoffs[step], onward)
        onward = _TRACE * returns[step] + (1 - _TRACE) * values[step]
    targets = np.take_along_axis(returns, (seats + choosers[:-1]) % game.seats, 2)
    gains = np.take_along_axis((returns - values[:-1]) @ partners, choosers[:-1], 2).ravel()
    return targets.reshape(-1, game.seats), (gains - gains.mean()) / (gains.std() + 1e-6)
