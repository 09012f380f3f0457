"""The exact distribution of an expression at the end of a turn."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from attrs import frozen

from piratedsl.analysis.odds.exact_fractions import fractions_of, mean_of
from piratedsl.analysis.odds.first_turn import has_mean, play_turn, unused_name
from piratedsl.errors import InputError
from piratedsl.expert.entry import with_model
from piratedsl.ir.dice_set import face_order
from piratedsl.language.rules import Rules, load_rules
from piratedsl.output.formats import Renderable, Result
from piratedsl.players.finding import BotLike, find_bot
from piratedsl.players.spec import BotSpec
from piratedsl.records.action_text import value_text
from piratedsl.solver import limits
from piratedsl.solver.bot_supervision import supervised
from piratedsl.solver.effort import Effort
from piratedsl.solver.fixed_players import player_for

_TAIL = 1e-18  # rarer values of a turn without bound are left out


@frozen(repr=False)
class Odds(Result):
    """`distribution` gives the chance of each value, lowest value first.

    The mean of a truth is its chance. What is neither a number nor a truth has no mean.
    `fractions` and `exact_mean` are there if they were asked for. Endlessly many values have
    no `fractions`.
    """

    title: str
    mean: float | None
    distribution: Mapping[Any, float]
    fractions: Mapping[Any, Fraction] | None = None
    exact_mean: Fraction | None = None

    def records(self) -> list[dict[str, Any]]:
        return [
            {"value": value if type(value) is int else value_text(value), "probability": chance}
            | ({"fraction": str(self.fractions[value])} if self.fractions else {})
            for value, chance in self.distribution.items()
        ]

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {
            "mean": self.mean,
            "distribution": {
                value_text(value): chance for value, chance in self.distribution.items()
            },
        }
        if self.fractions or self.exact_mean is not None:
            data["exact_mean"] = None if self.exact_mean is None else str(self.exact_mean)
        if self.fractions:
            data["fractions"] = {value_text(value): str(f) for value, f in self.fractions.items()}
        return data

    def __rich__(self) -> Renderable:
        from piratedsl.analysis.odds.histogram import histogram

        return histogram(self.title, self.mean, self.distribution, self.fractions, self.exact_mean)


def odds(
    rules: Rules | str | Path,
    of: str,
    bot: BotLike | None = None,
    *,
    players: int | None = None,
    minimise: bool = False,
    exact: bool = False,
    memory: float = limits.MEMORY,
    time_limit: float | None = None,
    progress: bool = False,
) -> Odds:
    """The odds of an expression at the end of the first turn.

    The bot plays the turn. With none it is played for the highest mean, or else the lowest.

    >>> round(odds("ship-deck", "qualified").mean, 6)
    0.794163
    """
    loaded = load_rules(rules)
    if bot is not None and minimise:
        raise InputError("--minimise says how to play the turn, and so does --bot: give one.")
    spec = None if bot is None else find_bot(bot, loaded)
    spec = spec and with_model(spec, loaded, players, progress=progress)
    finding = partial(_odds, loaded, of, spec, players, minimise, exact)
    return supervised(finding, [spec], memory, progress, time_limit)


def _odds(
    rules: Rules,
    of: str,
    spec: BotSpec | None,
    players: int | None,
    minimise: bool,
    exact: bool,
    effort: Effort,
) -> Odds:
    name, sign = unused_name(rules), -1 if minimise else 1
    game = rules.changed(terms={name: ("--of", of)}).tables(players)[0]
    turn = play_turn(game, name, player_for(spec, rules, game, effort), sign, effort, exact)
    has_fractions = exact and not (turn.best_play and turn.graph.expanded < len(turn.graph))
    chances: list[Any] = fractions_of(turn, sign) if has_fractions else turn.chances()
    least = _TAIL if turn.unfollowed else 0
    pairs = sorted(
        zip(turn.outcomes, chances, strict=True), key=lambda pair: in_value_order(pair[0])
    )
    found: dict[Any, Any] = {value: chance for value, chance in pairs if chance > least}
    mean: Any = sum(v * chance for v, chance in found.items()) if has_mean(game, name) else None
    if exact and not has_fractions:
        mean = mean_of(turn)
    manner = f" for the {'lowest' if minimise else 'highest'} mean"
    played = f", played by {spec.label}" if spec else f", played{manner}" * turn.has_choices
    return Odds(
        f"{rules.name}: {' '.join(of.split())} at the end of the first turn{played}",
        None if mean is None else float(mean),
        {value: min(float(chance), 1.0) for value, chance in found.items()},
        found if has_fractions else None,
        mean if exact else None,
    )


def in_value_order(value: Any) -> Any:
    """Nobody comes before the seats, and numbers before words."""
    if isinstance(value, tuple):
        return tuple(map(in_value_order, value))
    return face_order(-1 if value is None else value)
