"""What a bot loses against perfect play, and by which habits."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from attrs import asdict, fields_dict, frozen

from piratedsl.analysis.coach.habits import Habit, HabitFinder, SeatChoices
from piratedsl.expert.entry import with_model
from piratedsl.ir.game import Game
from piratedsl.language.rules import Rules, load_rules
from piratedsl.output.formats import Renderable, Result
from piratedsl.players.finding import BotLike, find_bot
from piratedsl.players.spec import BotSpec
from piratedsl.solver import limits, objectives
from piratedsl.solver.bot_supervision import supervised
from piratedsl.solver.effort import Effort
from piratedsl.solver.fixed_players import player_for
from piratedsl.solver.perfect_play import perfect_policy
from piratedsl.solver.policy import Policy
from piratedsl.solver.search.explore import explore
from piratedsl.solver.search.explorer import Player
from piratedsl.solver.units import ValueUnits, rounded


@frozen(repr=False)
class Coaching(Result):
    """`values` are the bot's in each seat among perfect players, and `perfect` what could be had.

    `loss` is the mean gap between them. It and the `habits`' costs are shares of a win, or in a
    solo game amounts of the result.
    """

    title: str
    bot: str
    values: tuple[float, ...]
    perfect: tuple[float, ...]
    loss: float
    decisions: float  # in a game
    mistakes: float
    habits: tuple[Habit, ...]
    _units: ValueUnits

    def records(self) -> list[dict[str, Any]]:
        return [asdict(habit) | {"text": " ".join(self._told(habit))} for habit in self.habits]

    def _columns(self) -> list[str]:
        return [*fields_dict(Habit), "text"]

    def to_json(self) -> dict[str, Any]:
        return {
            "bot": self.bot,
            "loss": self.loss,
            "values": list(self.values),
            "perfect": list(self.perfect),
            "decisions": self.decisions,
            "mistakes": self.mistakes,
            "habits": self.records(),
        }

    def __rich__(self) -> Renderable:
        from rich.console import Group
        from rich.padding import Padding

        from piratedsl.output.terminal import Column, TextTable, text

        units = self._units
        columns = [Column("seat"), Column(self.bot), Column("perfect")]
        pairs = enumerate(zip(self.values, self.perfect, strict=True))
        rows = [[str(seat), *map(units.level, pair)] for seat, pair in pairs]
        parts = [text(self.title, "bold"), "", TextTable(columns, rows), "", text(self._summary())]
        for number, habit in enumerate(self.habits, 1):
            advice, *details = self._told(habit)
            parts += ["", text(f"{number}. {advice}", "bold")]
            parts += [Padding.indent(text(detail), 3) for detail in details]
        if self.habits and (rest := self.loss - sum(h.cost for h in self.habits)) > self.loss / 100:
            parts += ["", text(f"Other mistakes cost {units.amount(rest)}.")]
        return Group(*parts)  # type: ignore[arg-type]

    def _summary(self) -> str:
        if not self.mistakes:
            return f"{self.bot} loses nothing: it makes no mistake in any position that it meets."
        return (
            f"{self.bot} loses {self._units.amount(self.loss)} a game. It makes "
            f"{rounded(self.mistakes)} mistakes in {rounded(self.decisions)} decisions."
        )

    def _told(self, habit: Habit) -> list[str]:
        units = self._units
        start = f"With {habit.when} you" if habit.when else "You"
        gap, worst = habit.cost / habit.times, habit.example_gap
        is_namesake = habit.does == habit.better.partition(" ")[0]
        deed = f"pass up {habit.better}, which" if is_namesake else f"{habit.does}; {habit.better}"
        lines = [
            f"{start} {deed} {units.better_by(gap)}.",
            f"That is {rounded(habit.times)} times a game, and costs {units.amount(habit.cost)}.",
        ]
        if habit.example:
            example = f"with {habit.example} you {habit.example_does}"
            lines.append(f"Above all, {example}; {habit.better} {units.better_by(worst)}.")
        return lines


def coach(
    rules: Rules | str | Path,
    bot: BotLike,
    *,
    players: int | None = None,
    table: int = 1,
    habits: int = 5,
    memory: float = limits.MEMORY,
    time_limit: float | None = None,
    progress: bool = False,
) -> Coaching:
    """Seat a bot among perfect players, in each seat in turn, and find its costliest habits.

    >>> coach("crows-nest", "hold:at=8").habits[0].better
    'stand'
    """
    loaded = load_rules(rules)
    spec = with_model(find_bot(bot, loaded), loaded, players, progress=progress)
    coaching = partial(_coaching, loaded, spec, players, table, habits)
    return supervised(coaching, [spec], memory, progress, time_limit)


def _coaching(
    rules: Rules, spec: BotSpec, players: int | None, table: int, habits: int, effort: Effort
) -> Coaching:
    games, game = rules.tables(players), rules.table(players, table)
    coached, policy = player_for(spec, rules, game, effort), perfect_policy(game, effort)
    seats = [_play_in_seat(game, coached, seat, policy, effort) for seat in range(game.seats)]
    finder = HabitFinder(game, policy, [played for _, played in seats])
    found, units = finder.habits(max(habits, 0)), ValueUnits.of(game)
    values, perfect = np.array([value for value, _ in seats]), policy.start_values
    seating = "" if game.solo else f" for {game.seats}" + f" at table {table}" * (len(games) > 1)
    measure = f"mean {game.result_name}" if game.solo else "share of the win"
    return Coaching(
        f"{rules.name}{seating}: {measure}, beside perfect play",
        spec.label,
        tuple(map(units.result, values)),
        tuple(map(units.result, perfect)),
        max(float((perfect - values).mean()), 0.0) if finder.mistakes else 0.0,
        finder.decisions,
        finder.mistakes,
        tuple(found),
        units,
    )


def _play_in_seat(
    game: Game, coached: Player, seat: int, policy: Policy, effort: Effort
) -> tuple[float, SeatChoices]:
    players = [coached if each == seat else policy for each in range(game.seats)]
    graph = explore(objectives.whole_game(game), players, effort, whole_variables=True)
    played, answers = Policy.of(graph, effort), graph.answers
    times = graph.visits(played.choices)[answers.nodes] * answers.chances / game.seats
    return played.start_values[seat], SeatChoices(
        graph.positions, answers.nodes, answers.indexes, times
    )
