"""What a bot loses against perfect play, and by which habits."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import asdict, fields_dict, frozen

from piratedsl.analysis import goals, limits
from piratedsl.analysis.explore import Effort, explore
from piratedsl.analysis.explorer import Player
from piratedsl.analysis.habits import Critic, Habit, Played
from piratedsl.analysis.lineup import player_for
from piratedsl.analysis.policy import Policy, perfect_policy
from piratedsl.analysis.stakes import Stakes, rounded
from piratedsl.analysis.supervised import supervised
from piratedsl.language.game import Game
from piratedsl.language.rules import Rules, load_rules
from piratedsl.output.formats import Result
from piratedsl.players.finding import BotLike, find_bot
from piratedsl.players.spec import BotSpec

if TYPE_CHECKING:
    from rich.console import RenderableType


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
    _stakes: Stakes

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

    def __rich__(self) -> "RenderableType":
        from rich.console import Group
        from rich.padding import Padding

        from piratedsl.output.terminal import Column, Table, text

        stakes = self._stakes
        columns = [Column("seat"), Column(self.bot), Column("perfect")]
        pairs = enumerate(zip(self.values, self.perfect, strict=True))
        rows = [[str(seat), *map(stakes.level, pair)] for seat, pair in pairs]
        parts = [text(self.title, "bold"), "", Table(columns, rows), "", text(self._summary())]
        for number, habit in enumerate(self.habits, 1):
            advice, *details = self._told(habit)
            parts += ["", text(f"{number}. {advice}", "bold")]
            parts += [Padding.indent(text(detail), 3) for detail in details]
        if self.habits and (rest := self.loss - sum(h.cost for h in self.habits)) > self.loss / 100:
            parts += ["", text(f"Other mistakes cost {stakes.amount(rest)}.")]
        return Group(*parts)  # type: ignore[arg-type]

    def _summary(self) -> str:
        if not self.mistakes:
            return f"{self.bot} loses nothing: it makes no mistake in any position that it meets."
        return (
            f"{self.bot} loses {self._stakes.amount(self.loss)} a game. It makes "
            f"{rounded(self.mistakes)} mistakes in {rounded(self.decisions)} decisions."
        )

    def _told(self, habit: Habit) -> list[str]:
        stakes = self._stakes
        start = f"With {habit.when} you" if habit.when else "You"
        gap, worst = habit.cost / habit.times, habit.example_gap
        is_namesake = habit.does == habit.better.partition(" ")[0]
        deed = f"pass up {habit.better}, which" if is_namesake else f"{habit.does}; {habit.better}"
        lines = [
            f"{start} {deed} {stakes.better_by(gap)}.",
            f"That is {rounded(habit.times)} times a game, and costs {stakes.amount(habit.cost)}.",
        ]
        if habit.example:
            example = f"with {habit.example} you {habit.example_does}"
            lines.append(f"Above all, {example}; {habit.better} {stakes.better_by(worst)}.")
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
    spec = find_bot(bot, loaded)
    coaching = partial(_coaching, loaded, spec, players, table, habits)
    return supervised(coaching, [spec], memory, progress, time_limit)


def _coaching(
    rules: Rules, spec: BotSpec, players: int | None, table: int, habits: int, effort: Effort
) -> Coaching:
    games, game = rules.tables(players), rules.table(players, table)
    pupil, policy = player_for(spec, rules, game, effort), perfect_policy(game, effort)
    seats = [_seated(game, pupil, seat, policy, effort) for seat in range(game.seats)]
    critic = Critic(game, policy, [played for _, played in seats])
    found, stakes = critic.habits(max(habits, 0)), Stakes.of(game)
    values, perfect = np.array([value for value, _ in seats]), policy.start_values
    seating = "" if game.solo else f" for {game.seats}" + f" at table {table}" * (len(games) > 1)
    measure = f"mean {game.result_name}" if game.solo else "share of the win"
    return Coaching(
        f"{rules.name}{seating}: {measure}, beside perfect play",
        spec.label,
        tuple(map(stakes.result, values)),
        tuple(map(stakes.result, perfect)),
        max(float((perfect - values).mean()), 0.0) if critic.mistakes else 0.0,
        critic.decisions,
        critic.mistakes,
        tuple(found),
        stakes,
    )


def _seated(
    game: Game, pupil: Player, seat: int, policy: Policy, effort: Effort
) -> tuple[float, Played]:
    players = [pupil if each == seat else policy for each in range(game.seats)]
    graph = explore(goals.whole_game(game), players, effort, whole_variables=True)
    played, answers = Policy.of(graph, effort), graph.answers
    times = graph.visits(played.choices)[answers.nodes] * answers.chances / game.seats
    return played.start_values[seat], Played(graph.positions, answers.nodes, answers.indexes, times)
