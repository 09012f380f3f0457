"""The stand-off rule: a game that takes several players to keep from ending is shared by all.

A `Watch` finds the games that go round in circles, and `judge` finds who keeps them so.
docs/reference/ratings.md states the rule. native/stand_off_watch.py samples alike.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from attrs import frozen

from piratedsl.diagnostics import GameError
from piratedsl.engine import dice_streams
from piratedsl.engine.actions import Action, move_of
from piratedsl.engine.progress_words import NEVER, last_round_that_matters, position_words
from piratedsl.engine.state import State, Stop, read, write
from piratedsl.engine.stepper import Stepper
from piratedsl.errors import PirateError
from piratedsl.ir import limits
from piratedsl.ir.game import KEY0, KEY1, STEPS, Game

QUIET_ROUNDS, ROUNDS_APART, SAMPLES = 50, 5, 40  # so the first samples are complete in round 250
MOST_POSITIONS = 8  # among the samples of a game that is repeating
LAST_STEP = limits.STEPS - 1000  # where a game is judged even if it has not repeated
PLAYOUTS = 32

NEXT_ROUND, STEP_LIMIT, TAKEN, FIRST_SAMPLE = range(4)  # the words of a watch
WATCH_WORDS = FIRST_SAMPLE + SAMPLES

# Asks the bot that is to choose for the index of its action. None means that it faulted.
Ask: TypeAlias = Callable[[State, Sequence[Action]], int | None]


class StalledError(PirateError):
    """Each of these seats can keep the game from ending with no help from the others."""

    def __init__(self, seats: Sequence[int]) -> None:
        super().__init__(f"It kept the game going for {LAST_STEP:,} steps on its own.")
        self.seats = seats


def first_sample_round(game: Game) -> int:
    quiet = NEVER if game.solo else max(QUIET_ROUNDS, last_round_that_matters(game))
    return quiet + ROUNDS_APART


@frozen
class Watch:
    """Samples the position of one game, into words that native code may share."""

    game: Game
    words: Any

    @classmethod
    def begin(cls, game: Game) -> "Watch":
        return cls(game, [first_sample_round(game), LAST_STEP, 0, *[0] * SAMPLES])

    def sample(self, state: State) -> bool:
        """Call this at every decision. If it is true, call `is_stuck`."""
        words, round = self.words, read(self.game, state, self.game.round)
        if round >= words[NEXT_ROUND]:
            position = tuple(state[word] for word in position_words(self.game))
            words[FIRST_SAMPLE + words[TAKEN]] = position
            words[NEXT_ROUND], words[TAKEN] = round + ROUNDS_APART, words[TAKEN] + 1
        return bool(words[TAKEN] == SAMPLES or state[STEPS] >= words[STEP_LIMIT])

    def is_stuck(self, state: State) -> bool:
        """Whether the game must be judged. Play may go on afterwards in either case."""
        words = self.words
        words[TAKEN] = 0
        if state[STEPS] >= words[STEP_LIMIT]:
            words[NEXT_ROUND] = words[STEP_LIMIT] = NEVER
            return True
        if len(set(words[FIRST_SAMPLE:WATCH_WORDS])) > MOST_POSITIONS:
            return False
        # Judging costs in proportion to the game's length, so it must come ever more rarely.
        words[NEXT_ROUND] = 2 * read(self.game, state, self.game.round)
        return True


@frozen
class Ruling:
    stand_off: bool = False
    stallers: tuple[int, ...] = ()  # the seats that can keep the game going alone


def judge(engine: Stepper, state: State, seats: Iterable[int], ask: Ask, repeated: bool) -> Ruling:
    """Plays copies of a stuck game on, with other dice. `seats` are those with a bot in play.

    It is a stand-off if random play soon ends it, and no bot or team alone can prevent that.
    """
    game, origin = engine.game, state[:]
    if game.secrets and repeated:
        return Ruling()  # a copy may show a bot the secrets, so wait until the game cannot go on
    key = dice_streams.key_from("stand-off", state[KEY0], state[KEY1], state[STEPS])
    origin[STEPS] = limits.STEPS - state[STEPS] // 2  # so the step limit stops a copy in time
    if repeated:
        _turn_back(game, origin, ROUNDS_APART * (SAMPLES - 1))
    try:
        engine.playouts(origin, key, PLAYOUTS)
    except GameError:
        return Ruling()  # the rules are slow or broken here, whatever the bots do
    playing = set(seats)
    teams = [left for team in game.teams if (left := sorted(playing.intersection(team)))]
    if len(teams) < 2:
        return Ruling(stallers=tuple(sorted(playing)))

    def stalls(team: list[int]) -> bool:
        return not _ends(engine, engine.start(key, team[0], origin), team, ask)

    stallers: list[int] = []
    for team in filter(stalls, teams):
        # A partner is blamed only if the stalling takes more than one of them.
        stallers += [seat for seat in team if len(team) > 1 and stalls([seat])] or team
    return Ruling(not stallers, tuple(stallers))


def _turn_back(game: Game, state: State, rounds: int) -> None:
    """To the first sample, so that a bot cannot win a share by stalling only until it is judged."""
    for count in (game.round, game.turns):
        for index in range(count.size):
            write(game, state, count, index, max(read(game, state, count, index) - rounds, 0))


def _ends(engine: Stepper, state: State, team: list[int], ask: Ask) -> bool:
    """Whether the game ends with one team's bots against random play."""
    try:
        while engine.advance(state) != Stop.OVER:
            actions = engine.actions(state)
            if engine.actor(state) not in team:
                index = dice_streams.random_choice(state, len(actions))
            elif (answer := ask(state, actions)) is None:
                return False
            else:
                index = answer
            engine.take(state, move_of(actions[index]))
    except GameError:
        return False
    return True
