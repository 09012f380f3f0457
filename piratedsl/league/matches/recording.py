"""Turning a game that was played in a batch into a record that anyone may see."""

from collections.abc import Sequence

from piratedsl.engine.actions import Action
from piratedsl.engine.batch.loop import FORFEIT
from piratedsl.engine.dice_streams import Key
from piratedsl.engine.factory import make_engine
from piratedsl.engine.seats import Seat
from piratedsl.league.matches.context import MatchContext
from piratedsl.records.record import Record, RecordedGame
from piratedsl.records.writing import record_text
from piratedsl.tournament.jobs.faults import ForfeitError


def record_of(
    context: MatchContext,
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

    engine = make_engine(context.batches[table].game, "interpreter")
    trace = engine.retrace([Seat(choose)] * len(names), key, last_step)
    game = RecordedGame.from_trace(trace, names, context.players, table + 1)
    return record_text(Record(context.rules, [game]))
