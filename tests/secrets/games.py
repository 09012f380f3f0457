"""Small games that use every kind of secret."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from piratedsl import load_rules

SMUGGLERS = """
name: Smugglers
language: 2
players: 2..3
words:
  holds: [fore, aft]
state:
  game:
    tide: hidden 1 d 4
  round:
    toll: 0
  player:
    hand: secret 2 d 4
    brow: hidden 1 d 4
    cargo: secret 0 for each hold in holds
    gold: 0
  turn:
    hunch: secret 1 d 4
terms:
  loot: sum(cargo)
  held: count(hand)
  spied: sum(next(me).hand)
rules:
  the tide: at game start, roll tide
  deal: at round start, for each player, roll hand, roll brow, reveal brow to (everyone - [player])
  haggle: at round start, everyone decides haggling at once
  wake: at turn start, roll hunch, decide stowing secretly
  show: at round end, for each player, reveal hand, gold += sum(hand)
  search: at game end, reveal tide; for each player, reveal cargo[fore], reveal cargo
  sell: at game end, for each player, gold += loot * sum(tide)
actions:
  offer(n in 1..2):
    decides: haggling
    do: toll += n
  sulk:
    decides: haggling
  stow(hold in holds, f in hand):
    decides: stowing
    do: cargo[hold] += f
  shake(f in hunch):
    decides: stowing
    do: if f > 2 then cargo[aft] = 0
  spy:
    do: reveal next(me).hand to me, end turn
  flash:
    do: reveal hunch, end turn
  wait:
    do: gold += toll, end turn
ends: round == 2
ranking: highest gold
"""

# Secrets beside dice with their own faces, blind draws and piles.
WRECKERS = """
name: Wreckers
language: 2
players: 2
dice:
  dull: [0, 1, rock]
  bright: [1, 2, gem = 5]
state:
  round:
    sack: hidden 3 dull + 3 bright
    shore: no dice
  player:
    hand: secret no dice
    chest: secret empty pile of dull, at most 4
    gold: 0
rules:
  deal: at round start, for each player, draw 2 from sack into hand, roll hand
  wash up: at round start, draw 1 from sack into shore
  show: at round end, for each player, reveal hand, gold += sum(hand), hand = no dice
  open: at game end, for each player, reveal chest, gold += sum(chest)
actions:
  bury:
    do: draw 1 from hand into chest, end turn
  boast:
    when: count(chest) > 0
    do: reveal chest[1] to next(me), end turn
  lose(die in shore, some in subsets(shore)):
    do: draw 1 from sack, end turn
ends: round == 2
ranking: highest gold
"""


@cache
def rules_from(text, **settings):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "game.yaml")).write_text(text)
        return load_rules(path, settings)


@cache
def game_of(name, players):
    return rules_of(name).table(players, 1)


def rules_of(name):
    text = {"smugglers": SMUGGLERS, "wreckers": WRECKERS}.get(name)
    return rules_from(text) if text else load_rules(name)


TABLES = [("smugglers", 3), ("wreckers", 2), ("liars-dice", 2), ("secret-bid", 2)]
