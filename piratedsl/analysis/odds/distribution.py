"""The exact distribution of an expression: by itself, or at the end of a turn or a game."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from operator import mul
from pathlib import Path
from typing import Any

from attrs import frozen

from piratedsl.analysis.odds import die_by_die
from piratedsl.analysis.odds.exact_fractions import fractions_of, mean_of
from piratedsl.analysis.odds.played_graph import PlayedGraph, play_out
from piratedsl.analysis.odds.question import Question, is_number, unused_name
from piratedsl.dice_pools.distributions import Distribution
from piratedsl.errors import InputError
from piratedsl.expert.entry import with_model
from piratedsl.ir.dice_set import face_order
from piratedsl.language.dice_expression import check_dice_expression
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
    rules: Rules | str | Path | None = None,
    of: str | None = None,
    bot: BotLike | Sequence[BotLike] | None = None,
    *,
    players: int | None = None,
    minimise: bool = False,
    exact: bool = False,
    memory: float = limits.MEMORY,
    time_limit: float | None = None,
    progress: bool = False,
    maximise: bool = False,
    whole_game: bool = False,
    seat: int | None = None,
    settings: Mapping[str, object] | None = None,
    dice: Mapping[str, object] | None = None,
) -> Odds:
    """The odds of a dice expression, or of one in a game at the end of its first turn.

    The bot plays the turn. With none it is played for the highest mean, or else the lowest.
    With `whole_game`, the question is about a seat at the end, and play is perfect by default.

    >>> odds("highest(4d6, 3) == 18", exact=True).exact_mean
    Fraction(7, 432)
    >>> round(odds("ship-deck", "qualified").mean, 6)
    0.794163
    """
    if of is None and isinstance(rules, str):
        rules, of = None, rules
    if of is None:
        raise InputError("say what to find the odds of, such as 'booty >= 9', with --of.")
    if rules is None:
        given = {"bot": bot, "players": players, "minimise": minimise, "maximise": maximise}
        for flag, value in (given | {"whole-game": whole_game, "seat": seat is not None}).items():
            if value:
                raise InputError(f"--{flag} is for a game. Give --rules, or leave it out.")
        expression = check_dice_expression(of, settings or {}, dice or {})
        found = die_by_die.of_expression(expression)
        return _counted(" ".join(of.split()), found, is_number(expression.probe), exact)
    if dice:
        raise InputError("--die is for an expression alone. A rule file has its own, under 'dice'.")
    if minimise and maximise:
        raise InputError("--minimise and --maximise are opposites: give one.")
    if seat is not None and not whole_game:
        raise InputError("--seat needs --whole-game. The first turn is that of the first player.")
    loaded, aim = load_rules(rules, settings), maximise - minimise
    bots = [] if bot is None else list(bot) if isinstance(bot, list | tuple) else [bot]
    specs: list[BotSpec | None]
    if whole_game:
        players = players or min(max(len(bots), loaded.players[0]), loaded.players[-1])
        specs = _seated(bots, loaded, players, seat := seat or 0, aim)
    elif bots and aim:
        flag = "--minimise" if minimise else "--maximise"
        raise InputError(f"{flag} says how to play the turn, and so does --bot: give one.")
    else:
        specs = [find_bot(bots[-1], loaded) if bots else None] * loaded.tables(players)[0].seats
    ready = {id(s): s and with_model(s, loaded, players, progress=progress) for s in specs}
    specs = [ready[id(spec)] for spec in specs]
    finding = partial(_in_game, loaded, of, specs, players, seat, aim or 1, exact)
    return supervised(finding, specs, memory, progress, time_limit)


def _seated(
    bots: list[Any], rules: Rules, players: int, seat: int, aim: int
) -> list[BotSpec | None]:
    """Who plays each seat of a whole game. With an aim, the seat in question has nobody."""
    seats = rules.tables(players)[0].seats
    if not 0 <= seat < seats:
        raise InputError(f"there is no seat {seat}: they run from 0 to {seats - 1}.")
    wanted = seats - bool(aim)
    if len(bots) > wanted or 1 < len(bots) < wanted:
        raise InputError(f"there are {len(bots)} bots for {wanted} seats. Give one, or one each.")
    found: list[BotSpec | None] = [find_bot(bot, rules) for bot in bots or ["perfect"]]
    found = found * wanted if len(found) == 1 else found
    return [*found[:seat], None, *found[seat:]] if aim else found


def _in_game(
    rules: Rules,
    of: str,
    specs: list[BotSpec | None],
    players: int | None,
    seat: int | None,
    sign: int,
    exact: bool,
    effort: Effort,
) -> Odds:
    name = unused_name(rules)
    game = rules.changed(terms={name: ("--of", of)}).tables(players)[0]
    question, is_finite = Question(game, name, seat), False
    title = f"{rules.name}: {' '.join(of.split())} at the end of the "
    title += "first turn" if seat is None else "game" + f", for seat {seat}" * (not game.solo)
    if seat is not None:
        question.check_lasts()
    try:
        if found := die_by_die.of_game(question):
            return _counted(title, found, question.has_mean, exact)
    except die_by_die.Finite:
        is_finite = True
    different = {id(spec): spec for spec in specs if not is_finite}
    ready = {key: player_for(spec, rules, game, effort) for key, spec in different.items()}
    played = play_out(question, [ready.get(id(s)) for s in specs], sign, effort, exact, is_finite)
    return _followed(title + _manner(specs, sign, played), played, question, sign, exact)


def _manner(specs: list[BotSpec | None], sign: int, played: PlayedGraph) -> str:
    aim = f"for the {'highest' if sign > 0 else 'lowest'} mean"
    labels = [spec.label for spec in specs if spec]
    bots = labels[0] if len({*labels}) == 1 else ", ".join(labels)
    if None not in specs:
        return f", played by {bots}"
    return f", played {aim}{f' against {bots}' * bool(labels)}" * played.has_choices


def _counted(title: str, found: Distribution, has_mean: bool, exact: bool) -> Odds:
    total = found.total
    ways = {v: found.ways[v] for v in sorted(found.ways, key=None if has_mean else in_value_order)}
    mean = Fraction(sum(map(mul, ways, ways.values())), total) if has_mean else None
    if exact and total > 10**limits.DIGITS:
        raise InputError(
            f"these fractions need more than {limits.DIGITS:,} digits. Leave out --exact."
        )
    return Odds(
        title,
        None if mean is None else float(mean),
        {value: times / total for value, times in ways.items()},
        {value: Fraction(times, total) for value, times in ways.items()} if exact else None,
        mean if exact else None,
    )


def _followed(title: str, played: PlayedGraph, question: Question, sign: int, exact: bool) -> Odds:
    if (endless := 1 - sum(played.chances()) - played.unfollowed) > limits.TOLERANCE:
        raise InputError(
            f"with this play, {100 * endless:.4g}% of games of {question.game.name} come to a "
            "stand-off, and have no end to ask about.\nGive other bots."
        )
    has_fractions = exact and not (played.best_play and played.graph.expanded < len(played.graph))
    chances: list[Any] = fractions_of(played, sign) if has_fractions else played.chances()
    least = _TAIL if played.unfollowed else 0
    pairs = sorted(
        zip(played.outcomes, chances, strict=True), key=lambda pair: in_value_order(pair[0])
    )
    found: dict[Any, Any] = {value: chance for value, chance in pairs if chance > least}
    mean: Any = sum(v * chance for v, chance in found.items()) if question.has_mean else None
    if exact and not has_fractions:
        mean = mean_of(played)
    return Odds(
        title,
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
