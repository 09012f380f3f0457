"""Odds from playing the first turn many times, for where they cannot be worked out exactly."""

import time
from collections import Counter
from typing import Any

from piratedsl.analysis.odds.distribution import Odds, in_value_order
from piratedsl.analysis.odds.question import Question, as_outcome, unused_name
from piratedsl.authoring.play.bot_seat import BotSeat, SeatRequest
from piratedsl.engine import dice_streams
from piratedsl.engine.actions import move_of
from piratedsl.engine.factory import make_engine
from piratedsl.engine.state import Stop, read, write
from piratedsl.errors import InputError
from piratedsl.language.rules import Rules
from piratedsl.studio.jobs.opponents import usual_bot
from piratedsl.workers.supervisor import TimeLimits

_MOST_TURNS = 2000
_SECONDS = 3.0
# The same dice each time, so that a gap between two variants comes from their rules.
_KEY = dice_streams.key_from(0, 1)


def sampled_odds(rules: Rules, of: str, players: int) -> Odds:
    """The title says how many turns were played, and by which bot."""
    name, spec = unused_name(rules), usual_bot(rules)
    question = Question(rules.changed(terms={name: ("--of", of)}).tables(players)[0], name)
    game = question.cut
    engine, counts = make_engine(game), Counter[Any]()
    bots = [
        BotSeat(SeatRequest(spec, rules, players, 1, seat, 0), TimeLimits.of())
        for seat in range(game.seats)
    ]

    def outcome(deal: int) -> object:
        state = engine.start(_KEY, deal)
        while engine.advance(state) != Stop.OVER:
            if isinstance(answer := bots[engine.actor(state)].choose(state), str):
                raise InputError(f"{spec.label} cannot play these rules, so there are no odds.")
            engine.take(state, move_of(engine.actions(state)[answer]))
        if name in game.constants:
            return game.constants[name]
        write(game, state, game.actor, 0, seat := read(game, state, game.turn_seat))
        return engine.observe(state, game.probes[name], seat)

    counts[as_outcome(outcome(0))] += 1  # off the clock, as it compiles the game
    end = time.process_time() + _SECONDS
    while (turns := counts.total()) < _MOST_TURNS and time.process_time() < end:
        counts[as_outcome(outcome(turns))] += 1
    chances = {value: counts[value] / turns for value in sorted(counts, key=in_value_order)}
    mean = sum(v * chance for v, chance in chances.items()) if question.has_mean else None
    return Odds(f"{turns:,} turns played by {spec.label}", mean, chances)
