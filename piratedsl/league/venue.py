"""Where a league's games are played: its rules and limits, made ready once in each worker."""

import hashlib
import json
import secrets
from functools import lru_cache

import attrs

from piratedsl.engine.native.batch import Batch
from piratedsl.engine.streams import Key
from piratedsl.language.rules import Rules
from piratedsl.league.entry import Entry
from piratedsl.league.isolation.launcher import Launcher
from piratedsl.league.settings import Limits


@attrs.frozen
class Venue:
    """Travels with every job."""

    bundle: str = attrs.field(repr=False)
    players: int
    limits: Limits
    isolated: bool


class Grounds:
    def __init__(self, venue: Venue) -> None:
        self.limits, self.players = venue.limits, venue.players
        self.launcher = Launcher(
            venue.bundle, venue.players, venue.limits.memory_megabytes, venue.isolated
        )
        self.rules = Rules.from_bundle(json.loads(venue.bundle))
        self.batches = [Batch(game) for game in self.rules.tables(venue.players)]
        self._salt = secrets.token_hex(16)
        self._dealt: set[Key] = set()

    def begin_block(self, dice_key: Key) -> None:
        """A block that is played again must not meet answers given with these dice in view."""
        if dice_key in self._dealt:
            self._salt, self._dealt = secrets.token_hex(16), set()
        self._dealt.add(dice_key)

    def pure_key(self, entry: Entry, rotation: int, seat: int) -> str:
        """Answers are kept apart by rotation and seat.

        A bot that lies about being pure could otherwise leave itself notes about a deal, to be
        used when that deal is played from another seat. The salt stops it aiming at others' keys.
        """
        code = hashlib.sha256(ascii((entry.source, entry.arguments)).encode()).hexdigest()
        return f"{self._salt} {entry.id} {code} {rotation} {seat}"


@lru_cache(maxsize=2)
def grounds_of(venue: Venue) -> Grounds:
    return Grounds(venue)


def check_venue(venue: Venue) -> None:
    """Raises unless a bot's process can be started, and isolated if that is wanted."""
    grounds_of(venue).launcher.start().end()
