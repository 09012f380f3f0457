name: High Die
players: 2
state:
  player:
    score: 0
  turn:
    cup: 1 d 6
rules:
  throw: at turn start, roll cup
  tally: at turn end, score = sum(cup)
actions:
  stand:
    do: end turn
  reroll:
    do: roll cup, end turn
ends: round == 1
ranking: highest score
