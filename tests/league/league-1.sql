-- A league in format 1. Never regenerate it: later releases must go on opening it.
PRAGMA application_id = 1349087841;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE blocks (
            members TEXT NOT NULL REFERENCES lineups,
            number INTEGER NOT NULL,
            deals INTEGER NOT NULL,
            UNIQUE (members, number)
        );
INSERT INTO "blocks" VALUES('[0, [1, 2]]',0,1000);
INSERT INTO "blocks" VALUES('[0, [1, 3]]',0,1000);
INSERT INTO "blocks" VALUES('[0, [2, 3]]',0,1000);
CREATE TABLE bots (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL,
            folded TEXT NOT NULL UNIQUE,
            entrant_id INTEGER REFERENCES entrants,
            house INTEGER NOT NULL
        );
INSERT INTO "bots" VALUES(1,'hold:at=7','hold:at=7',NULL,1);
INSERT INTO "bots" VALUES(2,'random','random',NULL,1);
INSERT INTO "bots" VALUES(3,'Polly','polly',1,0);
CREATE TABLE entrants (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL,
            folded TEXT NOT NULL UNIQUE,
            token_hash TEXT UNIQUE
        );
INSERT INTO "entrants" VALUES(1,'Anne','anne','2ab4def8ffeecf3891b33678449e5bb13bc2117f53b35415dc87f9a1ab77ae04');
CREATE TABLE games (
            id INTEGER PRIMARY KEY,
            record TEXT NOT NULL
        );
INSERT INTO "games" VALUES(1,'# Dice games and their rules. To see them: pirate-sim replay THIS_FILE
record: 1
games:
  - seats: [''hold:at=7'', random]
    play: |
      roll 1 1 1 5 6
      roll 4 5 5
      seat 0: stand
      roll 1 2 2 3 5
      roll 1 1 2 6
      roll 2 6 6
      roll 2 2 2 2 5
      roll 1 2 3 5
      roll 1 3 4 6
      roll 1 2 2 4 6
      roll 3 4 5
      seat 0: stand
      roll 1 2 2 4 6
      roll 3 4 5
      seat 0: stand
      roll 1 4 5 5 5
      roll 2 2 5
      roll 1 2 4
      roll 3 4 5 5 6
      seat 1: reroll
      roll 1 2
      seat 1: stand
      roll 1 3 3 4 5
      roll 1 1 2
      roll 3 5 6
      roll 1 2 4 4 6
      roll 4 6 6
      roll 1 4 6
      roll 2 3 5 6 6
      roll 3 4 5
      seat 1: stand
    places: [1, 2]
    results: [23, 17]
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
          expect booty == 8 and rolls_left == 2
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
INSERT INTO "league" VALUES(1,'{"title": "Crow''s Nest league", "players": 2, "lineup_games": 2000, "limits": {"start_seconds": 5.0, "decision_seconds": 0.005, "reserve_seconds": 2.0, "memory_megabytes": 512, "bots_per_entrant": 3, "uploads_per_hour": 30}}','{"version": 1, "files": [{"name": "ship-deck.yaml", "text": "name: Ship Deck\nabout: Find a Ship, a Captain and a Crew. The dice left over are your booty, and the best booty takes the pot.\nplayers: 2..8\ntable_size: 4\n\nwords:\n  starters: [rotate, winner, fixed]\n\nparams:\n  dice: 5\n  sides: 6\n  rolls: 5\n  need: [6, 5, 4]   # Ship, Captain, Crew\n  in_order: true\n  rounds: 5\n  ante: 1\n  purse: 40\n  starter: rotate\n  playoff: false\n\nstate:\n  game:\n    pot: (purse % all_players + tables - table) // tables   # an odd piece goes to the first table\n  player:\n    gold: purse // all_players\n    score: 0\n  turn:\n    cup: dice d sides\n    aboard: no dice\n    rolls_left: rolls\n\nterms:\n  qualified: aboard has need\n  booty: sum(cup) if qualified else 0\n  to_beat: max(score for each player)\n  taker: the only player with highest score\n\nrules:\n  ante up: at round start, if round <= rounds then for each player, pay ante from gold to pot\n  fresh start: at round start, for each player, score = 0\n  first throw: at turn start, roll cup\n  count rolls: after roll of cup, rolls_left -= 1\n  board: |\n    after roll of cup\n      if in_order then collect need from cup into aboard in order\n      else collect need from cup into aboard\n  tally: at turn end, score = booty\n  take pot: at round end, if taker != nobody then taker.gold += pot, pot = 0\n  pass the start: |\n    at round end\n      if starter == rotate then first_player = next(first_player)\n      if starter == winner and taker != nobody then first_player = taker\n\nactions:\n  stand:\n    when: qualified or rolls_left <= 0\n    do: end turn\n  reroll:\n    when: rolls_left > 0\n    do: roll cup\n\nends: round >= rounds and (pot == 0 or not playoff)\nranking: highest gold\n\nexamples:\n  a worked turn: |\n    roll 6 4 4 2 2\n    expect aboard == [6]   # no Crew before the Captain\n    roll 6 3 2 2\n    expect aboard == [6]   # the Ship is already aboard\n    roll 5 4 3 5\n    expect booty == 8 and rolls_left == 2\n", "extends": []}, {"name": "short-plank.yaml", "text": "name: Short Plank\nabout: Ship Deck with three rolls a turn.\nextends: ship-deck\nparams:\n  rolls: 3\n", "extends": [0]}, {"name": "crows-nest.yaml", "text": "name: Crow''s Nest\nabout: Short Plank, with the Ship, Captain and Crew taken in any order.\nextends: short-plank\nparams:\n  in_order: false\n", "extends": [1]}], "settings": {}, "terms": {}}',X'4C11B8160F3A076FF9B9F87DC4854160CC409F68B502650889E3511977798C3B');
CREATE TABLE lineups (
            members TEXT PRIMARY KEY,
            tally TEXT NOT NULL
        );
INSERT INTO "lineups" VALUES('[0, [1, 2]]','{"table": 0, "lineup": [1, 2], "deals": 1000, "faults": [0.0, 0.0], "seat_scores": [[597.0, 572.0], [428.0, 403.0]], "products": [[1524.5, 813.5], [813.5, 848.5]], "points": [[0.0, 1169.0], [831.0, 0.0]]}');
INSERT INTO "lineups" VALUES('[0, [1, 3]]','{"table": 0, "lineup": [1, 3], "deals": 1000, "faults": [0.0, 0.0], "seat_scores": [[516.5, 465.0], [535.0, 483.5]], "products": [[999.75, 963.25], [963.25, 1073.75]], "points": [[0.0, 981.5], [1018.5, 0.0]]}');
INSERT INTO "lineups" VALUES('[0, [2, 3]]','{"table": 0, "lineup": [2, 3], "deals": 1000, "faults": [0.0, 0.0], "seat_scores": [[413.0, 400.5], [599.5, 587.0]], "products": [[828.75, 798.25], [798.25, 1574.75]], "points": [[0.0, 813.5], [1186.5, 0.0]]}');
CREATE TABLE ratings (
            version_id INTEGER NOT NULL REFERENCES versions,
            minute INTEGER NOT NULL,
            games INTEGER NOT NULL,
            rating REAL NOT NULL,
            low REAL NOT NULL,
            high REAL NOT NULL,
            PRIMARY KEY (version_id, minute)
        );
INSERT INTO "ratings" VALUES(1,29969951,4000,1.52961250085353799477e+03,1.52622722183837186095e+03,1.53299777986870412859e+03);
INSERT INTO "ratings" VALUES(2,29969951,4000,1.47038749914646200522e+03,1.4670022201312958714e+03,1.47377277816162813904e+03);
INSERT INTO "ratings" VALUES(3,29969951,4000,1.53599088159903499214e+03,1.53100398358263396401e+03,1.54097777961543602027e+03);
CREATE TABLE seats (
            game_id INTEGER NOT NULL REFERENCES games,
            seat INTEGER NOT NULL,
            version_id INTEGER NOT NULL REFERENCES versions,
            problem TEXT NOT NULL,
            PRIMARY KEY (game_id, seat)
        );
INSERT INTO "seats" VALUES(1,0,1,'');
INSERT INTO "seats" VALUES(1,1,2,'');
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
INSERT INTO "versions" VALUES(1,1,1,1.79819710033469772341e+09,'active','','{"filename": "hold.py", "arguments": "{''at'': 7}", "bundled": "hold"}','"""Ship Deck: stands on a booty of `at` or more."""

from piratedsl import Bot, pure

NEEDS = {"booty", "stand", "reroll"}
FIELD = ["at=7", "at=8", "at=9"]


@pure
class Hold(Bot):
    def __init__(self, at=8):
        self.at = int(at)

    def choose(self, view, actions):
        if "stand" not in actions or "reroll" not in actions:
            return actions[0]  # a decision that a house rule has added
        return "stand" if view.booty >= self.at else "reroll"
');
INSERT INTO "versions" VALUES(2,2,1,1.79819710033477854734e+09,'active','','{"filename": "random.py", "arguments": "{}", "bundled": "random"}','"""Picks any legal action, in any game."""

FIELD = [""]


def choose(view, actions):
    return view.rng.choice(actions)
');
INSERT INTO "versions" VALUES(3,3,1,1.79819710311844968789e+09,'active','','{"filename": "polly.py"}','def choose(view, actions):
    return actions[view.booty < 8]
');
CREATE UNIQUE INDEX one_active_version ON versions (bot_id) WHERE state = 'active';
CREATE INDEX seats_by_version ON seats (version_id);
COMMIT;
