name: Climb
players: 2..3
params:
  top: 12
state:
  player:
    height: 0
  turn:
    die: 1 d 4
    gained: 0
actions:
  climb:
    when: height + gained < top
    do: roll die, gained += sum(die)
  camp:
    when: gained > 0
    do: height += gained, end turn
rules:
  slip: after climb, if sum(die) == 1 then end turn
ends: any(height >= top for player)
ranking: highest height
