"""The rules as workers receive them."""

import pickle
from functools import lru_cache
from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from piratedsl.engine.base import Engine
    from piratedsl.language.game import Game
    from piratedsl.language.rules import Rules


@attrs.frozen
class Stage:
    """Travels with every job, and is unpacked once in each process."""

    packed: bytes = attrs.field(repr=False)
    players: int
    backend: str

    @classmethod
    def of(cls, rules: "Rules", players: int, backend: str) -> "Stage":
        return cls(pickle.dumps(rules), players, backend)

    @property
    def rules(self) -> "Rules":
        return _unpack(self.packed)

    def game(self, table: int) -> "Game":
        return self.rules.tables(self.players)[table]

    def engine(self, table: int) -> "Engine":
        from piratedsl.engine.select import make_engine

        return make_engine(self.game(table), self.backend)


@lru_cache(maxsize=16)
def _unpack(packed: bytes) -> "Rules":
    rules: Rules = pickle.loads(packed)
    return rules
