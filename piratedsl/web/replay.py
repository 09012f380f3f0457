"""A recorded game as the replay page's script draws it."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from piratedsl.records.reading import parse_record
from piratedsl.records.replay import narrate
from piratedsl.records.steps import Dice, Step, Value, shown


@lru_cache(maxsize=8)
def retold(record: str) -> dict[str, Any]:
    loaded = parse_record(record)
    [game] = loaded.games
    return {"names": game.names, "steps": list(map(_step, narrate(loaded.rules, game)))}


def _step(step: Step) -> dict[str, Any]:
    changed = {(change.seat, change.name.partition("[")[0]) for change in step.changes}

    def panel(values: Mapping[str, Value], seat: int | None = None) -> list[Any]:
        return [[name, _value(value), (seat, name) in changed] for name, value in values.items()]

    return {
        **step.row(),
        "dice": step.dice,
        "shared": panel(step.state.turn) + panel(step.state.table),
        "players": [panel(values, seat) for seat, values in enumerate(step.state.players)],
    }


def _value(value: Value) -> Any:
    """Dice become a list, with 0 for one not yet rolled, and a table becomes pairs."""
    if isinstance(value, Dice):
        return [*value.faces, *[0] * value.unrolled]
    if isinstance(value, Mapping):
        return {"pairs": [[key, _value(item)] for key, item in value.items()]}
    return shown(value)
