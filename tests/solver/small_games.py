"""Games that each hold one difficulty for a solver, and random ones small enough to check."""

from piratedsl import load_rules
from tests.engine.generated_games import FRAME, fill

ENDLESS_PIG = """
extends: pig
actions:
  roll:
    when: true
"""
UNTIL_A_SIX = """
players: 1
state:
  player:
    score: 0
  turn:
    die: 1 d 6
    throws: 0
rules:
  throw: at turn start, roll die
  counting: after roll, throws += 1
actions:
  again:
    do: roll die
  stop:
    when: die has 6 or die has 5
    do: score = sum(die), end turn
ends: round == 1
ranking: highest score
"""
# Waiting for ever would spare a player from losing.
STALLING = """
players: 2
state:
  player:
    score: 0
  turn:
    die: 1 d 6
actions:
  wait:
    do: score += 0
  throw:
    do: roll die, score = sum(die), end turn
ends: round == 1
ranking: highest score
"""
NO_CHOICES = """
players: 1..3
params:
  dice: 2
  sides: 6
state:
  player:
    score: 0
  turn:
    cup: dice d sides
rules:
  throw: at turn start, roll cup, score = sum(cup)
ends: round == 1
ranking: highest score
"""
# The seat after yours decides whether your throw stands.
VETO = """
players: 2..3
params:
  sides: 4
state:
  player:
    score: 0
    vetoes: 1
  turn:
    die: 1 d sides
rules:
  throw: at turn start, roll die, next(me) decides verdict, score += sum(die)
actions:
  allow:
    decides: verdict
  veto:
    decides: verdict
    when: vetoes > 0
    do: vetoes -= 1, roll die
ends: round == 2
ranking: highest score, highest vetoes
"""
_RANDOM = (
    FRAME[: FRAME.index("  turn:")]
    + """\
  turn:
    cup: 1 d 6
    big: 1 d 2
    kept: no dice
    moves: 0
terms:
  twice(n): n * 2 - gold
rules:
  throw: at turn start, roll big
  rolled: after roll, S
  asking: at turn end, if T then next(me) decides reply
actions:
  stop:
    do: gold += sum(big), end turn
  dare:
    when: moves < 1
    do: moves += 1, roll big, S
  agree:
    decides: reply
  refuse:
    decides: reply
    do: pot += 1, S
ends: round >= 2
ranking: highest gold + sum(lanes) + pot % 3 * seat, lowest pot * seat
"""
)


def random_game(random):
    frame = _RANDOM.format(players=random.randint(1, 2), teams="", kinds="")
    return fill(frame, random, depth=2, more={})


def written(folder, text, **settings):
    (folder / "game.yaml").write_text(text)
    return load_rules(folder / "game.yaml", settings)
