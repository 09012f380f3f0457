"""Games and bots that get stuck, together or alone."""

from textwrap import dedent

TRUCE = """
name: Truce
players: 2..3
state:
  game:
    clock: 0
  player:
    won: false
  turn:
    die: 1 d 6
rules:
  throw: at turn start, roll die
  tick: at round end, clock = (clock + 1) % 3
actions:
  wait:
    do: end turn
  strike:
    do: roll die, won = sum(die) == 6, end game
ends: false
ranking: highest won
"""
# Either player can keep this going alone, since it ends only after a round in which none waits.
VETO = """
name: Veto
players: 2
state:
  round:
    vetoed: false
actions:
  wait:
    do: vetoed = true, end turn
  strike:
    do: end turn
ends: not vetoed
ranking: highest seat
"""
WAITER = "def choose(view, actions):\n    return 'wait'\n"
PURE_WAITER = f"from piratedsl import pure\n@pure\n{WAITER}"
STRIKER = "def choose(view, actions):\n    return 'strike'\n"


def waiting_until(round):
    return f"def choose(view, actions):\n    return 'wait' if view.round < {round} else 'strike'\n"


def written(folder, name, text):
    (folder / name).write_text(dedent(text))
    return folder / name


def chooser(source):
    exec(source, module := {})
    return module["choose"]
