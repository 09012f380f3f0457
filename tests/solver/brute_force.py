"""The plainest solver of a finite game: every whole state, every order of the dice."""

from collections import Counter
from fractions import Fraction
from itertools import product

from piratedsl.engine.actions import move_of
from piratedsl.engine.factory import make_engine
from piratedsl.engine.state import Stop
from piratedsl.ir.game import STEPS


class TooManyStates(Exception):
    pass


def brute_force(game, bots=(), most_states=50_000):
    """Each seat's value, as fractions. A bot is a `choose` function, or None for best play."""
    engine, known = make_engine(game, "interpreter"), {}
    sign = -1 if game.solo and game.lower_is_better else 1

    def after(state, step, *arguments):
        step(child := state[:], *arguments)
        return value(child)

    def value(state):
        stop = engine.advance(state, rolls=False)
        key = (state[0], *state[game.move_words : STEPS])
        if key not in known:
            if len(known) > most_states:
                raise TooManyStates
            known[key] = {Stop.OVER: ended, Stop.ROLL: rolled, Stop.DECISION: decided}[stop](state)
        return known[key]

    def ended(state):
        if game.solo:
            return [Fraction(engine.scores(state)[0][0])]
        places = engine.places(state)
        return [Fraction(place == 0, places.count(0)) for place in places]

    def rolled(state):
        sides, count = engine.pending_roll(state).sides, engine.dice_to_roll(state)
        if sides**count > most_states:
            raise TooManyStates
        throws = Counter(tuple(sorted(t)) for t in product(range(1, sides + 1), repeat=count))
        rows = [[ways * x for x in after(state, engine.roll, t)] for t, ways in throws.items()]
        return [sum(column) / sides**count for column in zip(*rows, strict=True)]

    def decided(state):
        seat, actions = engine.actor(state), engine.actions(state)
        if seat < len(bots) and bots[seat]:
            actions = [bots[seat](engine.view(state, None), actions)]
        outcomes = [after(state, engine.take, move_of(action)) for action in actions]
        return max(outcomes, key=lambda values: sign * values[seat])

    return value(engine.start((0, 0)))
