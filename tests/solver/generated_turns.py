"""Writes small random games of a few turns, for holding the two solvers against each other."""

import re

from tests.engine.generated_games import FRAME, KINDS, WITH_KINDS, fill

_TURNS = (
    FRAME[: FRAME.index("  turn:")].replace("  game:\n", "  game:\n    played: 0\n")
    + """\
  turn:
    cup: {cup}
    big: 1 d 2
    kept: no dice
    moves: 0
terms:
  twice(n): n * 2 - gold
rules:
  asking: at turn end, if moves > 0 and T then next(me) decides reply
  closing: at turn end, if moves > 0 then played += 1, S
actions:
  throw:
    when: moves == 0
    do: moves = 1, roll cup, S
  stop:
    when: moves > 0
    do: gold += count(cup, 3) + sum(big), end turn
  pick(some in subsets(cup)):
    when: moves == 1 and T
    do: moves = 2, roll some in cup
  dare:
    when: moves == 1
    do: moves = 2, roll big, S
{waiting}
  agree:
    decides: reply
  refuse:
    decides: reply
    do: pot += 1, S
ends: played >= {turns}
ranking: highest gold + sum(lanes) + pot % 3 * seat, lowest pot * seat
"""
)
WAITING = {
    "never": "",
    "at a risk": """\
  wait:
    when: moves == 0
    do: |
      roll big
      if sum(big) == 1 then played += 1, gold += 2
      end turn""",
    "for ever": "  wait:\n    when: moves == 0\n    do: end turn",
}
TABLES = {
    "solo": (1, ""),
    "two": (2, ""),
    "three": (3, ""),
    "two against one": (3, "teams: [[1], [0, 2]]\n"),
    "pairs": (4, "teams: 2\n"),
}


def game_of_turns(random, table, waiting="never", has_kinds=False):
    players, teams = TABLES[table]
    frame = _TURNS.format(
        players=players,
        teams=teams,
        kinds=KINDS * has_kinds,
        cup=("1 odd" + " + 1 coin" * (players < 3)) if has_kinds else f"{1 + (players < 3)} d 3",
        waiting=WAITING[waiting],
        turns=2 if waiting != "never" else max(players, 2),
    )
    text = fill(frame, random, depth=2, more=WITH_KINDS if has_kinds else {})
    text = text.replace("% 6 + 1", "% 3 + 1").replace("% 9 d 6", "% 3 d 3")
    # Where players can wait, these two counts would have no end.
    return re.sub(r"(?<!end )\b(round|turns)\b", "played", text)
