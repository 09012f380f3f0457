"""Games that strain the turn evaluator, each in its own way."""

CLIMB = """\
name: Climb
about: Pair four dice into two sums, and move up to three runners up those columns. Stop or risk it.
players: 1..4
params:
  tops: 3
state:
  player:
    camp: 0 for each column in 2..12
  turn:
    cup: 4 d 6
    runner: 0 for each column in 2..12
terms:
  height(column): 7 - abs(column - 7) + 1
  runners: count(runner[column] > 0 for each column in 2..12)
  open(column): >
    camp[column] + runner[column] < height(column) and (runner[column] > 0 or runners < 3)
  fits(two): count(two) == 2 and open(sum(two))
  conquered: count(camp[column] >= height(column) for each column in 2..12)
rules:
  throw: at turn start, roll cup
  fall: after roll, if not any(fits(two) for each two in subsets(cup)) then end turn
  push: after pair, decide onward
actions:
  pair(two in subsets(cup)):
    when: fits(two)
    do: |
      runner[sum(two)] += 1
      if open(sum(cup - two)) then runner[sum(cup - two)] += 1
  stop:
    decides: onward
    do: for each column in 2..12, camp[column] += runner[column]; end turn
  roll:
    decides: onward
    do: roll cup
ends: any(conquered >= tops for each player)
ranking: highest conquered
solo_ranking: fewest turns
"""

HOG = """\
name: Hog
players: 1..3
params:
  goal: 100
  most: 10
state:
  player:
    score: 0
  turn:
    cup: 0 d 6
actions:
  throw(n in 1..most):
    do: |
      cup = n d 6, roll cup
      if not (cup has 1) then score += sum(cup)
      if score >= goal then end round else end turn
ends: any(score >= goal for each player)
ranking: highest score
solo_ranking: fewest turns
"""

# A 1 may be rerolled for nothing, and the die may be turned over and back for ever.
LOOPS = """\
players: 1
state:
  player:
    score: 0
  turn:
    die: 1 d 6
rules:
  throw: at turn start, roll die
actions:
  turn_over:
    when: sum(die) in [3, 4]
    do: die = [7 - sum(die)]
  again:
    when: die has 1
    do: roll die
  take:
    do: score += sum(die), end turn
ends: true
ranking: highest score
"""

# The next player may make the roller throw again, once.
VETO = """\
players: 2..3
state:
  player:
    score: 0
  turn:
    die: 0 d 6
actions:
  one_die:
    do: die = 1 d 6, roll die, next(me) decides veto, score += sum(die), end turn
  three:
    do: score += 3, end turn
  allow:
    decides: veto
  forbid:
    decides: veto
    do: roll die
ends: round == 2
ranking: highest score
"""

NO_BOUND = """\
extends: pig
actions:
  roll:
    when: true
"""

CURSED_BONES = """\
name: Cursed Bones
extends: buccaneer-bones
state:
  turn:
    curse: 1 d 6
rules:
  storm: |
    at turn end after "move ships"
      roll curse
      if ships[sum(curse)] == sea then ships[sum(curse)] = port
"""

TOLL_BONES = """\
name: Toll Bones
extends: buccaneer-bones
state:
  player:
    coins: 3
actions:
  bribe:
    when: coins > 0 and rerolls_left == 0
    do: coins -= 1, rerolls_left += 1
ranking: highest treasure, highest coins
"""

AUCTION = """\
name: Auction Deck
extends: short-plank
state:
  player:
    offer: 0
rules:
  bids: at round start, for each player, player decides bidding
  payment: at round start, for each player, pay offer from gold to pot
  extra: at turn start before "first throw", rolls_left += offer
actions:
  bid(n in 0..2):
    decides: bidding
    when: n <= gold
    do: offer = n
"""
