"""Ship Deck: plays for the pot, by the score to beat, the players to come and the rolls left."""

from collections import Counter, namedtuple
from functools import cache

from piratedsl import pure

NEEDS = {"booty", "to_beat", "pot", "stand", "reroll"}
FIELD = [""]

FAR_ENOUGH = 20  # rolls to look ahead
Round = namedtuple("Round", "dice sides in_order needed rolls players rivals to_beat")


@cache
def totals(dice, sides):
    """The chance of each total of some dice."""
    if dice == 0:
        return {0: 1.0}
    chances = Counter()
    for total, chance in totals(dice - 1, sides).items():
        for face in range(1, sides + 1):
            chances[total + face] += chance / sides
    return chances


@cache
def overtakes(at, booty, missing, rolls):
    """Roughly, the chance that a rival who still lacks some faces goes on to beat a booty."""
    if rolls == 0:
        return 0
    if missing == 0:
        now = sum(chance for total, chance in totals(at.dice, at.sides).items() if total > booty)
    else:
        useful = 1 if at.in_order else min(missing, at.sides)
        now = 1 - (1 - useful / at.sides) ** (at.dice + missing)
    then = overtakes(at, booty, missing - 1, rolls) if missing else 1
    return now * then + (1 - now) * overtakes(at, booty, missing, rolls - 1)


def standing(at, booty):
    """The share of the pot that a booty can expect. A tied pot is played for again."""
    if booty < at.to_beat:
        return 0
    holds = (1 - overtakes(at, booty, at.needed, at.rolls)) ** at.rivals if at.rivals else 1
    return holds if booty > at.to_beat else holds / at.players


@cache
def rolling(at, kept, dice, rolls):
    """The share to expect from rolling some dice beside a kept total."""
    again = rolling(at, 0, at.dice, rolls - 1) if rolls > 1 else 0
    outcomes = totals(dice, at.sides).items()
    return sum(chance * max(standing(at, kept + total), again) for total, chance in outcomes)


@pure
def choose(view, actions):
    if "stand" not in actions:
        return actions[0]  # a decision that a house rule has added
    to_come = view.others[: (view.first_player - view.seat - 1) % view.players]
    rivals = sum(other.score >= 0 for other in to_come)  # a lower score marks one who is out
    rules = view.sides, view.in_order, len(view.need), min(view.rolls, FAR_ENOUGH), view.players
    at = Round(view.dice - len(view.need), *rules, rivals, view.to_beat)
    booty, rolls = view.booty, min(view.rolls_left, FAR_ENOUGH)

    def worth(action):
        if action.name == "reroll":
            return rolling(at, 0, at.dice, rolls)
        if action.name == "reroll_only":
            return rolling(at, booty - sum(action.args[0]), len(action.args[0]), rolls)
        return standing(at, booty) if action.name == "stand" else -1

    return max(actions, key=worth)
