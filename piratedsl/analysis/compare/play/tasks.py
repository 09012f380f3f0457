"""What a worker is asked to play, and what it gives back."""

from enum import Enum, auto

from attrs import field, frozen

from piratedsl.analysis.compare.inputs import VariantSpec
from piratedsl.analysis.compare.play.shallow import Yardstick
from piratedsl.analysis.compare.results.estimates import Sums
from piratedsl.engine.dice_streams import Key, key_from
from piratedsl.players.spec import BotSpec

_KEPT_DEALS = 3


class Matchup(Enum):
    STRONG = auto()  # in every seat
    ONE_STRONG = auto()  # against random play, as each team in turn
    RANDOM = auto()
    RATED = auto()  # as STRONG, for the worths of its choices, where STRONG is played without them
    ONE_SHALLOW = auto()  # against strong play, as each team in turn
    SHALLOW = auto()  # in every seat
    WEAKER = auto()  # a less trained model in every seat


@frozen
class SimulationTask:
    """With a `yardstick`, the bot is asked what every action is worth."""

    subject: VariantSpec
    bot: BotSpec
    matchup: Matchup
    seed: int
    deals: range
    yardstick: Yardstick | None = None

    @property
    def dice_key(self) -> Key:
        return key_from("compare", self.seed, self.matchup.name)


@frozen
class Totals:
    """Of some games. `stand_offs` has some deals in which strong play came to one."""

    sums: Sums = field(factory=Sums)
    stand_offs: list[int] = field(factory=list)

    def add(self, other: "Totals") -> None:
        for key, amount in other.sums.items():
            self.sums.add(key, amount)
        self.stand_offs.extend(other.stand_offs[: max(_KEPT_DEALS - len(self.stand_offs), 0)])
