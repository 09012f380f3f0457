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


@cache
def rules_from(text, **settings):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "game.yaml")).write_text(text)
        return load_rules(path, settings)


@cache
def game_of(name, players):
    rules = rules_from(SMUGGLERS) if name == "smugglers" else load_rules(name)
    return rules.table(players, 1)


TABLES = [("smugglers", 3), ("liars-dice", 2), ("secret-bid", 2)]
