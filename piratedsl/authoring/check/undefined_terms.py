"""Finds terms that have no value at some decision, where a bot may read any of them."""

from collections.abc import Iterator
from contextlib import suppress

from attrs import evolve

from piratedsl.diagnostics import GameError, Problem
from piratedsl.engine import dice_streams
from piratedsl.engine.actions import move_of
from piratedsl.engine.base import Engine
from piratedsl.engine.interpreter import Interpreter
from piratedsl.engine.state import State, Stop, read
from piratedsl.ir.code import Check, Fold
from piratedsl.ir.game import STEPS, Game, Probe
from piratedsl.ir.walk import descendants
from piratedsl.language.document import NAME
from piratedsl.language.rules import Rules

# For each table. The budget is not in seconds, so that every run says the same.
_GAMES, _READINGS, _STEPS = 500, 30_000, 30_000
_INTERPRETER_SHARE = 30


def fallible_terms(rules: Rules, game: Game) -> dict[str, Probe]:
    """Those with no arguments: whether an argument makes sense is for its caller to know."""
    terms = rules.merged.section("terms")
    return {
        name: probe
        for name, probe in game.probes.items()
        if name in terms and not probe.arguments
        if any(isinstance(expr, Check | Fold) for expr, _ in descendants(probe.expr))
    }


def undefined_terms(rules: Rules, engine: Engine) -> Iterator[tuple[str, Problem]]:
    """Each term that fails for some seat in a few random games, with its first error."""
    game, waiting = engine.game, fallible_terms(rules, engine.game)
    share = _INTERPRETER_SHARE if isinstance(engine, Interpreter) else 1
    budget = _READINGS // share
    for state in random_decisions(engine, _STEPS // share) if waiting else ():
        for name, probe in list(waiting.items()):
            for seat in range(game.seats):
                try:
                    engine.observe(state, probe, seat)
                except GameError as failure:
                    del waiting[name]
                    found = failure.problems[0]
                    when = f"for seat {seat} in round {read(game, state, game.round)}"
                    hint = f"A bot may read view.{name} at any decision, and it failed {when}."
                    yield name, evolve(found, hint=f"{found.hint}\n{hint}")
                    break
        budget -= len(waiting) * game.seats
        if budget <= 0 or not waiting:
            return


def is_used_by_the_rules(rules: Rules, term: str) -> bool:
    """Then they may well test it first, and it is only bots that must take care."""
    pieces = rules.merged.pieces.values()
    others = (p for p in pieces if (p.section, p.name) != ("terms", term))
    return any(term in NAME.findall(piece.text) for piece in others)


def random_decisions(engine: Engine, most_steps: int) -> Iterator[State]:
    steps = 0
    with suppress(GameError):  # the playtest reports errors in play
        for deal in range(_GAMES):
            state = engine.start((0, 0), deal)
            while engine.advance(state) != Stop.OVER:
                yield state
                actions = engine.actions(state)
                engine.take(
                    state, move_of(actions[dice_streams.random_choice(state, len(actions))])
                )
            if (steps := steps + state[STEPS]) > most_steps:
                return
