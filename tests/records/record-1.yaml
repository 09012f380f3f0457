# Dice games and their rules. To see them: pirate-sim replay THIS_FILE
record: 1
games:
  - seats: [Ann, random]
    players: 4
    table: 1
    play: |
      roll 2 6
      seat 0: reroll 2 6
      roll 4 6
      roll 1 2
      seat 1: reroll 1
      roll 1
    places: [1, 2]
    results: [10, 3]
  - seats: [clumsy, random#2]
    players: 4
    table: 2
    play: |
      roll 1 5
      seat 0 faults
      seat 0: keep
      roll 1 2
      seat 1: keep
    faults:
      0: |
        Traceback (most recent call last):
          File "clumsy.py", line 2, in choose
            return 1 / 0
                   ~~^~~
        ZeroDivisionError: division by zero
    places: [fault, 1]
    results: [6, 3]
  - seats: [Ann, Zoë]
    play: |
      roll 3 4
      seat 0: keep
      roll 3 6
    unfinished: true
rules:
  - file: dare.yaml
    text: |
      name: Dare
      players: 2..4
      table_size: 2
      params:
        rounds: 3
      state:
        player:
          score: 0
        turn:
          cup: 2 d 6
          tries: 1
      rules:
        throw: at turn start, roll cup
        tally: at turn end, score += sum(cup)
      actions:
        keep:
          do: end turn
        reroll(dice in subsets(cup)):
          when: tries > 0
          do: tries -= 1, roll dice in cup
      ends: round >= rounds
      ranking: highest score
  - file: doubles.yaml
    extends: [1]
    text: |
      name: Doubles Dare
      extends: dare
      rules:
        doubles: at turn end, if count(faces(cup)) == 1 then score += 10
set: {rounds: '1'}
game_count: 3
