-- A league in format 1, in mid-term. The JSON file beside it is what version 1.0 said of it.
-- Never regenerate either: later releases must go on opening it.
PRAGMA application_id = 1349087841;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE blocks (
            members TEXT NOT NULL REFERENCES lineups,
            number INTEGER NOT NULL,
            deals INTEGER NOT NULL,
            UNIQUE (members, number)
        );
INSERT INTO "blocks" VALUES('[0, [1, 2]]',0,200);
INSERT INTO "blocks" VALUES('[0, [1, 3]]',0,200);
INSERT INTO "blocks" VALUES('[0, [1, 5]]',0,200);
INSERT INTO "blocks" VALUES('[0, [3, 5]]',0,200);
CREATE TABLE bots (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL,
            folded TEXT NOT NULL UNIQUE,
            entrant_id INTEGER REFERENCES entrants,
            house INTEGER NOT NULL
        );
INSERT INTO "bots" VALUES(1,'random','random',NULL,1);
INSERT INTO "bots" VALUES(2,'Polly','polly',1,0);
INSERT INTO "bots" VALUES(3,'Loro','loro',2,0);
INSERT INTO "bots" VALUES(4,'Perico','perico',2,0);
CREATE TABLE entrants (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL,
            folded TEXT NOT NULL UNIQUE,
            token_hash TEXT UNIQUE
        );
INSERT INTO "entrants" VALUES(1,'Anne','anne','e558999d697a5e3745a5763835ec123df6896566128a77cac0d5b7ac0eb145a5');
INSERT INTO "entrants" VALUES(2,'José','josé','70ac383fb35c2060594cea8c6e71742eb1eb35a08c98bba7a0288df86421799d');
INSERT INTO "entrants" VALUES(3,'Jack','jack',NULL);
CREATE TABLE games (
            id INTEGER PRIMARY KEY,
            record TEXT NOT NULL
        );
INSERT INTO "games" VALUES(1,'# Dice games and their rules. To see them: pirate-sim replay THIS_FILE
record: 1
games:
  - seats: [random, Polly]
    play: |
      roll 1 4 5 6 6
      seat 0: reroll
      roll 1 6
      seat 0: stand
      roll 1 1 1 3 5
      roll 1 2 3 4
      roll 3 6 6
      roll 1 2 3 3 4
      roll 1 2 4 5
      roll 1 3 5
      roll 1 2 4 4 5
      roll 2 4 5
      roll 1 3 4
      roll 1 3 3 4 6
      roll 1 3 4
      roll 2 4 6
      roll 2 3 3 6 6
      roll 1 4 5 6
      seat 1: reroll
      roll 3 5
      roll 3 4 4 4 5
      roll 1 4 6
      seat 1: reroll
      roll 2 2
      roll 1 3 5 6 6
      roll 3 4 4
      seat 0: reroll
      roll 3 5
      roll 2 3 3 5 5
      roll 1 4 5 6
      seat 0: stand
      roll 2 2 2 4 6
      roll 2 4 6
      roll 1 4 4
    places: [2, 1]
    results: [19, 21]
rules:
  - file: ship-deck.yaml
    text: |
      name: Ship Deck
      about: Find a Ship, a Captain and a Crew. The dice left over are your booty, and the best booty takes the pot.
      players: 2..8
      table_size: 4

      words:
        starters: [rotate, winner, fixed]

      params:
        dice: 5
        sides: 6
        rolls: 5
        need: [6, 5, 4]   # Ship, Captain, Crew
        in_order: true
        rounds: 5
        ante: 1
        purse: 40
        starter: rotate
        playoff: false

      state:
        game:
          pot: (purse % all_players + tables - table) // tables   # an odd piece goes to the first table
        player:
          gold: purse // all_players
          score: 0
        turn:
          cup: dice d sides
          aboard: no dice
          rolls_left: rolls

      terms:
        qualified: aboard has need
        booty: sum(cup) if qualified else 0
        to_beat: max(score for each player)
        taker: the only player with highest score

      rules:
        ante up: at round start, if round <= rounds then for each player, pay ante from gold to pot
        fresh start: at round start, for each player, score = 0
        first throw: at turn start, roll cup
        count rolls: after roll of cup, rolls_left -= 1
        board: |
          after roll of cup
            if in_order then collect need from cup into aboard in order
            else collect need from cup into aboard
        tally: at turn end, score = booty
        take pot: at round end, if taker != nobody then taker.gold += pot, pot = 0
        pass the start: |
          at round end
            if starter == rotate then first_player = next(first_player)
            if starter == winner and taker != nobody then first_player = taker

      actions:
        stand:
          when: qualified or rolls_left <= 0
          do: end turn
        reroll:
          when: rolls_left > 0
          do: roll cup

      ends: round >= rounds and (pot == 0 or not playoff)
      ranking: highest gold

      examples:
        a worked turn: |
          roll 6 4 4 2 2
          expect aboard == [6]   # no Crew before the Captain
          roll 6 3 2 2
          expect aboard == [6]   # the Ship is already aboard
          roll 5 4 3 5
          expect qualified and booty == 8 and rolls_left == 2
          stand
          expect score == 8
  - file: short-plank.yaml
    extends: [1]
    text: |
      name: Short Plank
      about: Ship Deck with three rolls a turn.
      extends: ship-deck
      params:
        rolls: 3
  - file: crows-nest.yaml
    extends: [2]
    text: |
      name: Crow''s Nest
      about: Short Plank, with the Ship, Captain and Crew taken in any order.
      extends: short-plank
      params:
        in_order: false
game_count: 1
');
INSERT INTO "games" VALUES(2,'# Dice games and their rules. To see them: pirate-sim replay THIS_FILE
record: 1
games:
  - seats: [Polly, random]
    play: |
      roll 2 3 3 4 5
      roll 1 1 5
      roll 2 4 6
      roll 1 2 3 3 4
      roll 1 3 3 4
      roll 1 2 4 6
      roll 1 2 3 3 5
      roll 2 3 5 6
      roll 1 4 5
      roll 3 5 5 6 6
      roll 2 2 2
      roll 6 6 6
      roll 1 1 2 2 5
      roll 3 3 4 6
      seat 0 faults
      seat 0: stand
      roll 2 3 4 5 5
      roll 2 5 6
      seat 1: stand
      roll 1 4 4 5 6
      seat 1: stand
      roll 1 3 4 5 6
      seat 0: reroll
      roll 2 3
      seat 0: reroll
      roll 1 1
      roll 1 2 3 4 6
      roll 1 2 4
      roll 2 5 5
      roll 1 1 2 5 6
      roll 2 5 6
      roll 2 3 5
    places: [fault, 1]
    results: [19, 21]
rules:
  - file: ship-deck.yaml
    text: |
      name: Ship Deck
      about: Find a Ship, a Captain and a Crew. The dice left over are your booty, and the best booty takes the pot.
      players: 2..8
      table_size: 4

      words:
        starters: [rotate, winner, fixed]

      params:
        dice: 5
        sides: 6
        rolls: 5
        need: [6, 5, 4]   # Ship, Captain, Crew
        in_order: true
        rounds: 5
        ante: 1
        purse: 40
        starter: rotate
        playoff: false

      state:
        game:
          pot: (purse % all_players + tables - table) // tables   # an odd piece goes to the first table
        player:
          gold: purse // all_players
          score: 0
        turn:
          cup: dice d sides
          aboard: no dice
          rolls_left: rolls

      terms:
        qualified: aboard has need
        booty: sum(cup) if qualified else 0
        to_beat: max(score for each player)
        taker: the only player with highest score

      rules:
        ante up: at round start, if round <= rounds then for each player, pay ante from gold to pot
        fresh start: at round start, for each player, score = 0
        first throw: at turn start, roll cup
        count rolls: after roll of cup, rolls_left -= 1
        board: |
          after roll of cup
            if in_order then collect need from cup into aboard in order
            else collect need from cup into aboard
        tally: at turn end, score = booty
        take pot: at round end, if taker != nobody then taker.gold += pot, pot = 0
        pass the start: |
          at round end
            if starter == rotate then first_player = next(first_player)
            if starter == winner and taker != nobody then first_player = taker

      actions:
        stand:
          when: qualified or rolls_left <= 0
          do: end turn
        reroll:
          when: rolls_left > 0
          do: roll cup

      ends: round >= rounds and (pot == 0 or not playoff)
      ranking: highest gold

      examples:
        a worked turn: |
          roll 6 4 4 2 2
          expect aboard == [6]   # no Crew before the Captain
          roll 6 3 2 2
          expect aboard == [6]   # the Ship is already aboard
          roll 5 4 3 5
          expect qualified and booty == 8 and rolls_left == 2
          stand
          expect score == 8
  - file: short-plank.yaml
    extends: [1]
    text: |
      name: Short Plank
      about: Ship Deck with three rolls a turn.
      extends: ship-deck
      params:
        rolls: 3
  - file: crows-nest.yaml
    extends: [2]
    text: |
      name: Crow''s Nest
      about: Short Plank, with the Ship, Captain and Crew taken in any order.
      extends: short-plank
      params:
        in_order: false
game_count: 1
');
INSERT INTO "games" VALUES(3,'# Dice games and their rules. To see them: pirate-sim replay THIS_FILE
record: 1
games:
  - seats: [random, Polly]
    play: |
      roll 1 2 3 4 4
      roll 1 3 5 5
      roll 3 4 4
      roll 1 2 2 5 6
      roll 4 4 6
      seat 1: stand
      roll 1 4 4 5 5
      roll 3 3 6
      seat 1: reroll
      roll 2 6
      roll 1 2 2 4 6
      roll 2 3 6
      roll 1 4 6
      roll 1 3 3 5 6
      roll 1 2 6
      roll 2 3 6
      roll 1 3 4 5 6
      seat 1: reroll
      roll 2 6
      seat 1: stand
      roll 1 1 1 2 3
      roll 4 5 5 6 6
      seat 1: stand
      roll 1 2 4 5 5
      roll 4 5 6
      seat 0: reroll
      roll 3 6
      roll 1 1 2 4 6
      roll 1 1 6
      roll 1 4 6
      roll 1 1 4 6 6
      roll 1 5 6
      seat 1: reroll
      roll 1 5
    places: [2, 1]
    results: [15, 25]
rules:
  - file: ship-deck.yaml
    text: |
      name: Ship Deck
      about: Find a Ship, a Captain and a Crew. The dice left over are your booty, and the best booty takes the pot.
      players: 2..8
      table_size: 4

      words:
        starters: [rotate, winner, fixed]

      params:
        dice: 5
        sides: 6
        rolls: 5
        need: [6, 5, 4]   # Ship, Captain, Crew
        in_order: true
        rounds: 5
        ante: 1
        purse: 40
        starter: rotate
        playoff: false

      state:
        game:
          pot: (purse % all_players + tables - table) // tables   # an odd piece goes to the first table
        player:
          gold: purse // all_players
          score: 0
        turn:
          cup: dice d sides
          aboard: no dice
          rolls_left: rolls

      terms:
        qualified: aboard has need
        booty: sum(cup) if qualified else 0
        to_beat: max(score for each player)
        taker: the only player with highest score

      rules:
        ante up: at round start, if round <= rounds then for each player, pay ante from gold to pot
        fresh start: at round start, for each player, score = 0
        first throw: at turn start, roll cup
        count rolls: after roll of cup, rolls_left -= 1
        board: |
          after roll of cup
            if in_order then collect need from cup into aboard in order
            else collect need from cup into aboard
        tally: at turn end, score = booty
        take pot: at round end, if taker != nobody then taker.gold += pot, pot = 0
        pass the start: |
          at round end
            if starter == rotate then first_player = next(first_player)
            if starter == winner and taker != nobody then first_player = taker

      actions:
        stand:
          when: qualified or rolls_left <= 0
          do: end turn
        reroll:
          when: rolls_left > 0
          do: roll cup

      ends: round >= rounds and (pot == 0 or not playoff)
      ranking: highest gold

      examples:
        a worked turn: |
          roll 6 4 4 2 2
          expect aboard == [6]   # no Crew before the Captain
          roll 6 3 2 2
          expect aboard == [6]   # the Ship is already aboard
          roll 5 4 3 5
          expect qualified and booty == 8 and rolls_left == 2
          stand
          expect score == 8
  - file: short-plank.yaml
    extends: [1]
    text: |
      name: Short Plank
      about: Ship Deck with three rolls a turn.
      extends: ship-deck
      params:
        rolls: 3
  - file: crows-nest.yaml
    extends: [2]
    text: |
      name: Crow''s Nest
      about: Short Plank, with the Ship, Captain and Crew taken in any order.
      extends: short-plank
      params:
        in_order: false
game_count: 1
');
INSERT INTO "games" VALUES(4,'# Dice games and their rules. To see them: pirate-sim replay THIS_FILE
record: 1
games:
  - seats: [random, Loro]
    play: |
      roll 3 3 3 4 6
      roll 4 4 6
      roll 2 4 6
      roll 1 2 3 3 5
      roll 2 2 4 4
      roll 3 3 5
      roll 2 2 3 3 5
      roll 2 4 5 6
      seat 1: stand
      roll 3 5 5 5 6
      roll 1 1 2
      roll 1 2 6
      roll 1 3 3 3 6
      roll 1 2 5 6
      roll 2 3 6
      roll 2 2 3 4 6
      roll 4 5 6
      seat 1: stand
      roll 1 3 4 5 5
      roll 3 4 6
      seat 1: stand
      roll 1 2 5 5 6
      roll 2 4 5
      seat 0: reroll
      roll 1 5
      roll 3 5 5 6 6
      roll 3 4 6
      seat 0: reroll
      roll 1 2
      roll 1 3 4 4 4
      roll 1 3 5 6
      seat 1: reroll
      roll 2 5
    places: [2, 1]
    results: [15, 25]
rules:
  - file: ship-deck.yaml
    text: |
      name: Ship Deck
      about: Find a Ship, a Captain and a Crew. The dice left over are your booty, and the best booty takes the pot.
      players: 2..8
      table_size: 4

      words:
        starters: [rotate, winner, fixed]

      params:
        dice: 5
        sides: 6
        rolls: 5
        need: [6, 5, 4]   # Ship, Captain, Crew
        in_order: true
        rounds: 5
        ante: 1
        purse: 40
        starter: rotate
        playoff: false

      state:
        game:
          pot: (purse % all_players + tables - table) // tables   # an odd piece goes to the first table
        player:
          gold: purse // all_players
          score: 0
        turn:
          cup: dice d sides
          aboard: no dice
          rolls_left: rolls

      terms:
        qualified: aboard has need
        booty: sum(cup) if qualified else 0
        to_beat: max(score for each player)
        taker: the only player with highest score

      rules:
        ante up: at round start, if round <= rounds then for each player, pay ante from gold to pot
        fresh start: at round start, for each player, score = 0
        first throw: at turn start, roll cup
        count rolls: after roll of cup, rolls_left -= 1
        board: |
          after roll of cup
            if in_order then collect need from cup into aboard in order
            else collect need from cup into aboard
        tally: at turn end, score = booty
        take pot: at round end, if taker != nobody then taker.gold += pot, pot = 0
        pass the start: |
          at round end
            if starter == rotate then first_player = next(first_player)
            if starter == winner and taker != nobody then first_player = taker

      actions:
        stand:
          when: qualified or rolls_left <= 0
          do: end turn
        reroll:
          when: rolls_left > 0
          do: roll cup

      ends: round >= rounds and (pot == 0 or not playoff)
      ranking: highest gold

      examples:
        a worked turn: |
          roll 6 4 4 2 2
          expect aboard == [6]   # no Crew before the Captain
          roll 6 3 2 2
          expect aboard == [6]   # the Ship is already aboard
          roll 5 4 3 5
          expect qualified and booty == 8 and rolls_left == 2
          stand
          expect score == 8
  - file: short-plank.yaml
    extends: [1]
    text: |
      name: Short Plank
      about: Ship Deck with three rolls a turn.
      extends: ship-deck
      params:
        rolls: 3
  - file: crows-nest.yaml
    extends: [2]
    text: |
      name: Crow''s Nest
      about: Short Plank, with the Ship, Captain and Crew taken in any order.
      extends: short-plank
      params:
        in_order: false
game_count: 1
');
INSERT INTO "games" VALUES(5,'# Dice games and their rules. To see them: pirate-sim replay THIS_FILE
record: 1
games:
  - seats: [Polly, Loro]
    play: |
      roll 2 3 4 6 6
      roll 1 1 3
      roll 2 2 4
      roll 2 4 5 6 6
      seat 1: stand
      roll 1 2 3 4 4
      roll 2 2 4 6
      roll 2 3 4
      roll 1 5 5 6 6
      roll 1 3 4
      seat 0: reroll
      roll 5 6
      roll 3 3 5 5 5
      roll 1 3 4 5
      roll 2 3 5
      roll 2 6 6 6 6
      roll 3 4 6 6
      roll 5 6 6
      roll 1 2 3 4 4
      roll 1 2 3 6
      roll 1 2 2
      roll 1 2 3 4 6
      roll 4 5 6
      seat 0: stand
      roll 1 1 1 2 4
      roll 1 1 5 6
      seat 0: reroll
      roll 1 4
      roll 2 2 3 5 5
      roll 1 3 3 4
      roll 3 6 6
    places: [2, 1]
    results: [19, 21]
rules:
  - file: ship-deck.yaml
    text: |
      name: Ship Deck
      about: Find a Ship, a Captain and a Crew. The dice left over are your booty, and the best booty takes the pot.
      players: 2..8
      table_size: 4

      words:
        starters: [rotate, winner, fixed]

      params:
        dice: 5
        sides: 6
        rolls: 5
        need: [6, 5, 4]   # Ship, Captain, Crew
        in_order: true
        rounds: 5
        ante: 1
        purse: 40
        starter: rotate
        playoff: false

      state:
        game:
          pot: (purse % all_players + tables - table) // tables   # an odd piece goes to the first table
        player:
          gold: purse // all_players
          score: 0
        turn:
          cup: dice d sides
          aboard: no dice
          rolls_left: rolls

      terms:
        qualified: aboard has need
        booty: sum(cup) if qualified else 0
        to_beat: max(score for each player)
        taker: the only player with highest score

      rules:
        ante up: at round start, if round <= rounds then for each player, pay ante from gold to pot
        fresh start: at round start, for each player, score = 0
        first throw: at turn start, roll cup
        count rolls: after roll of cup, rolls_left -= 1
        board: |
          after roll of cup
            if in_order then collect need from cup into aboard in order
            else collect need from cup into aboard
        tally: at turn end, score = booty
        take pot: at round end, if taker != nobody then taker.gold += pot, pot = 0
        pass the start: |
          at round end
            if starter == rotate then first_player = next(first_player)
            if starter == winner and taker != nobody then first_player = taker

      actions:
        stand:
          when: qualified or rolls_left <= 0
          do: end turn
        reroll:
          when: rolls_left > 0
          do: roll cup

      ends: round >= rounds and (pot == 0 or not playoff)
      ranking: highest gold

      examples:
        a worked turn: |
          roll 6 4 4 2 2
          expect aboard == [6]   # no Crew before the Captain
          roll 6 3 2 2
          expect aboard == [6]   # the Ship is already aboard
          roll 5 4 3 5
          expect qualified and booty == 8 and rolls_left == 2
          stand
          expect score == 8
  - file: short-plank.yaml
    extends: [1]
    text: |
      name: Short Plank
      about: Ship Deck with three rolls a turn.
      extends: ship-deck
      params:
        rolls: 3
  - file: crows-nest.yaml
    extends: [2]
    text: |
      name: Crow''s Nest
      about: Short Plank, with the Ship, Captain and Crew taken in any order.
      extends: short-plank
      params:
        in_order: false
game_count: 1
');
CREATE TABLE league (
            id INTEGER PRIMARY KEY CHECK (id = 1),
            settings TEXT NOT NULL,
            rules TEXT NOT NULL,
            seed BLOB NOT NULL
        );
INSERT INTO "league" VALUES(1,'{"title": "W\u00fcrfel club", "players": 2, "lineup_games": 400, "limits": {"start_seconds": 5.0, "decision_seconds": 0.005, "reserve_seconds": 2.0, "memory_megabytes": 512, "bots_per_entrant": 3, "uploads_per_hour": 30}}','{"version": 1, "files": [{"name": "ship-deck.yaml", "text": "name: Ship Deck\nabout: Find a Ship, a Captain and a Crew. The dice left over are your booty, and the best booty takes the pot.\nplayers: 2..8\ntable_size: 4\n\nwords:\n  starters: [rotate, winner, fixed]\n\nparams:\n  dice: 5\n  sides: 6\n  rolls: 5\n  need: [6, 5, 4]   # Ship, Captain, Crew\n  in_order: true\n  rounds: 5\n  ante: 1\n  purse: 40\n  starter: rotate\n  playoff: false\n\nstate:\n  game:\n    pot: (purse % all_players + tables - table) // tables   # an odd piece goes to the first table\n  player:\n    gold: purse // all_players\n    score: 0\n  turn:\n    cup: dice d sides\n    aboard: no dice\n    rolls_left: rolls\n\nterms:\n  qualified: aboard has need\n  booty: sum(cup) if qualified else 0\n  to_beat: max(score for each player)\n  taker: the only player with highest score\n\nrules:\n  ante up: at round start, if round <= rounds then for each player, pay ante from gold to pot\n  fresh start: at round start, for each player, score = 0\n  first throw: at turn start, roll cup\n  count rolls: after roll of cup, rolls_left -= 1\n  board: |\n    after roll of cup\n      if in_order then collect need from cup into aboard in order\n      else collect need from cup into aboard\n  tally: at turn end, score = booty\n  take pot: at round end, if taker != nobody then taker.gold += pot, pot = 0\n  pass the start: |\n    at round end\n      if starter == rotate then first_player = next(first_player)\n      if starter == winner and taker != nobody then first_player = taker\n\nactions:\n  stand:\n    when: qualified or rolls_left <= 0\n    do: end turn\n  reroll:\n    when: rolls_left > 0\n    do: roll cup\n\nends: round >= rounds and (pot == 0 or not playoff)\nranking: highest gold\n\nexamples:\n  a worked turn: |\n    roll 6 4 4 2 2\n    expect aboard == [6]   # no Crew before the Captain\n    roll 6 3 2 2\n    expect aboard == [6]   # the Ship is already aboard\n    roll 5 4 3 5\n    expect qualified and booty == 8 and rolls_left == 2\n    stand\n    expect score == 8\n", "extends": []}, {"name": "short-plank.yaml", "text": "name: Short Plank\nabout: Ship Deck with three rolls a turn.\nextends: ship-deck\nparams:\n  rolls: 3\n", "extends": [0]}, {"name": "crows-nest.yaml", "text": "name: Crow''s Nest\nabout: Short Plank, with the Ship, Captain and Crew taken in any order.\nextends: short-plank\nparams:\n  in_order: false\n", "extends": [1]}], "settings": {}, "terms": {}}',X'9E884654CF45F21454213801316277485E0A3B512CA76192C9B38EEC67957779');
CREATE TABLE lineups (
            members TEXT PRIMARY KEY,
            tally TEXT NOT NULL
        );
INSERT INTO "lineups" VALUES('[0, [1, 2]]','{"table": 0, "lineup": [1, 2], "deals": 200, "faults": [0.0, 0.0], "seat_scores": [[100.5, 104.0], [96.0, 99.5]], "products": [[234.75, 174.25], [174.25, 216.75]], "points": [[0.0, 204.5], [195.5, 0.0]]}');
INSERT INTO "lineups" VALUES('[0, [1, 3]]','{"table": 0, "lineup": [1, 3], "deals": 200, "faults": [0.0, 0.0], "seat_scores": [[88.5, 73.0], [127.0, 111.5]], "products": [[162.25, 160.75], [160.75, 316.25]], "points": [[0.0, 161.5], [238.5, 0.0]]}');
INSERT INTO "lineups" VALUES('[0, [1, 5]]','{"table": 0, "lineup": [1, 5], "deals": 200, "faults": [0.0, 0.0], "seat_scores": [[74.5, 100.0], [100.0, 125.5]], "products": [[180.75, 168.25], [168.25, 282.75]], "points": [[0.0, 174.5], [225.5, 0.0]]}');
INSERT INTO "lineups" VALUES('[0, [3, 5]]','{"table": 0, "lineup": [3, 5], "deals": 200, "faults": [0.0, 0.0], "seat_scores": [[96.0, 114.5], [85.5, 104.0]], "products": [[236.75, 184.25], [184.25, 194.75]], "points": [[0.0, 210.5], [189.5, 0.0]]}');
CREATE TABLE ratings (
            version_id INTEGER NOT NULL REFERENCES versions,
            minute INTEGER NOT NULL,
            games INTEGER NOT NULL,
            rating REAL NOT NULL,
            low REAL NOT NULL,
            high REAL NOT NULL,
            PRIMARY KEY (version_id, minute)
        );
INSERT INTO "ratings" VALUES(2,29975340,400,1.49219114535049902775e+03,1.47426122364789330279e+03,1.51012106705310475266e+03);
INSERT INTO "ratings" VALUES(1,29975340,800,1500.0,1500.0,1500.0);
INSERT INTO "ratings" VALUES(3,29975340,800,1.56599753468139692809e+03,1.5504664014526942992e+03,1.58152866791009955697e+03);
INSERT INTO "ratings" VALUES(5,29975340,800,1.54614056655898662027e+03,1.5311710650335369337e+03,1.56111006808443630693e+03);
CREATE TABLE seats (
            game_id INTEGER NOT NULL REFERENCES games,
            seat INTEGER NOT NULL,
            version_id INTEGER NOT NULL REFERENCES versions,
            problem TEXT NOT NULL,
            PRIMARY KEY (game_id, seat)
        );
INSERT INTO "seats" VALUES(1,0,1,'');
INSERT INTO "seats" VALUES(1,1,2,'');
INSERT INTO "seats" VALUES(2,0,4,'Traceback (most recent call last):
  File "bot.py", line 2, in choose
    return view.boty
           ^^^^^^^^^
AttributeError: ''View'' object has no attribute ''boty''
Did you mean ''booty''?');
INSERT INTO "seats" VALUES(2,1,1,'');
INSERT INTO "seats" VALUES(3,0,1,'');
INSERT INTO "seats" VALUES(3,1,3,'');
INSERT INTO "seats" VALUES(4,0,1,'');
INSERT INTO "seats" VALUES(4,1,5,'');
INSERT INTO "seats" VALUES(5,0,3,'');
INSERT INTO "seats" VALUES(5,1,5,'');
CREATE TABLE versions (
            id INTEGER PRIMARY KEY,
            bot_id INTEGER NOT NULL REFERENCES bots,
            number INTEGER NOT NULL,
            submitted REAL NOT NULL,
            state TEXT NOT NULL,
            problem TEXT NOT NULL DEFAULT '',
            options TEXT NOT NULL,
            source TEXT NOT NULL,
            UNIQUE (bot_id, number)
        );
INSERT INTO "versions" VALUES(1,1,1,1.79852041604533934588e+09,'active','','{"filename": "random.py", "arguments": "{}", "bundled": "random"}','"""Picks any legal action, in any game."""

FIELD = [""]


def choose(view, actions):
    return view.rng.choice(actions)
');
INSERT INTO "versions" VALUES(2,2,1,1.79852042037656188007e+09,'replaced','','{"filename": "bot.py"}','from piratedsl import pure


@pure
def choose(view, actions):
    return actions[view.booty < 12]
');
INSERT INTO "versions" VALUES(3,2,2,1.79852043020274329192e+09,'active','','{"filename": "bot.py"}','from piratedsl import pure


@pure
def choose(view, actions):
    return actions[view.booty < 8]
');
INSERT INTO "versions" VALUES(4,2,3,1.79852043485745882985e+09,'rejected','Traceback (most recent call last):
  File "bot.py", line 2, in choose
    return view.boty
           ^^^^^^^^^
AttributeError: ''View'' object has no attribute ''boty''
Did you mean ''booty''?','{"filename": "bot.py"}','def choose(view, actions):
    return view.boty
');
INSERT INTO "versions" VALUES(5,3,1,1.79852044043652606005e+09,'withdrawn','','{"filename": "bot.py"}','from piratedsl import pure


@pure
def choose(view, actions):
    return actions[view.booty < 6]
');
INSERT INTO "versions" VALUES(6,4,1,1.79852090450288867951e+09,'pending','','{"filename": "bot.py"}','from piratedsl import pure


@pure
def choose(view, actions):
    return actions[view.booty < 10]
');
CREATE UNIQUE INDEX one_active_version ON versions (bot_id) WHERE state = 'active';
CREATE INDEX seats_by_version ON seats (version_id);
COMMIT;
