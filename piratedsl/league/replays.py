"""Turning a game that was played in a batch into a record that anyone may see."""

from collections.abc import Sequence

from piratedsl.engine.actions import Action
from piratedsl.engine.base import Seat
from piratedsl.engine.native.batch_loop import FORFEIT
from piratedsl.engine.select import make_engine
from piratedsl.engine.streams import Key
from piratedsl.league.venue import Grounds
from piratedsl.records.record import Record, RecordedGame
from piratedsl.records.writing import record_text
from piratedsl.tournament.faults import ForfeitError


def record_of(
    grounds: Grounds,
    table: int,
    names: list[str],
    key: Key,
    choices: list[tuple[int, int]],
    last_step: int,
) -> str:
    """It is made from the choices, so no bot sees the deal again. It holds faces and no key."""
    answers = (answer for _, answer in choices)

    def choose(_view: object, actions: Sequence[Action]) -> Action:
        if (answer := next(answers)) == FORFEIT:
            raise ForfeitError
        return actions[answer]

    engine = make_engine(grounds.batches[table].game, "interpreter")
    trace = engine.retrace([Seat(choose)] * len(names), key, last_step)
    game = RecordedGame.from_trace(trace, names, grounds.players, table + 1)
    return record_text(Record(grounds.rules, [game]))
