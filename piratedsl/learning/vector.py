"""The vector environment."""

from piratedsl.encoding.numbering import Numbering
from piratedsl.encoding.observations import Observations
from piratedsl.encoding.vector import VectorGames
from piratedsl.ir.game import Game
from piratedsl.learning.policy_bot import Policy, PolicyBot
from piratedsl.players.interface import Bot


class VectorEnvironment(VectorGames):
    """Each game waits for one seat, `info["seat"]`. A game that ends is dealt again at once."""

    def __init__(self, game: Game, count: int, table: int, max_decisions: int) -> None:
        super().__init__(
            game, Observations.of(game), Numbering.of(game), count, table, max_decisions
        )

    def as_bot(self, policy: Policy) -> Bot:
        """A bot for tournaments, from a function that maps one game's observation to a number."""
        return PolicyBot(policy, self._observations, self._numbering)
