import pytest

from piratedsl import InputError, Position

LOG = """
state:
  game:
    log: 0
"""


def logged(digit):
    return f"log = log * 10 + {digit}"


def test_moments_come_in_order(write, engine):
    moments = ["game start", "round start", "turn start", "turn end", "round end", "game end"]
    rules = "".join(f"  r{n}: at {m}, {logged(n)}\n" for n, m in reversed([*enumerate(moments, 1)]))
    assert Position(write(f"{LOG}rules:\n{rules}"), engine=engine).view().log == 12343456


def test_a_rule_can_be_placed(write):
    rules = f"""
  one: at game start, {logged(1)}
  two: at game start, {logged(2)}
  three: at game start before "one", {logged(3)}
  four: at game start after “one”, {logged(4)}
"""
    assert Position(write(f"{LOG}rules:{rules}"), engine="interpreter").view().log == 3142


@pytest.mark.parametrize(("what", "log"), [("turn", 1341345), ("round", 1345), ("game", 1345)])
def test_end_skips_start_rules_but_runs_all_end_rules(write, engine, what, log):
    rules = f"""
  stop: at turn start, {logged(1)}, end {what}, {logged(9)}
  skipped: at turn start, {logged(2)}
  first: at turn end, {logged(3)}, end turn, {logged(9)}
  second: at turn end, {logged(4)}
  closing: at round end, {logged(5)}
ends: {"false" if what == "game" else "true"}
"""
    assert Position(write(f"{LOG}rules:{rules}"), engine=engine).view().log == log


def test_who_plays_and_who_plays_again(write, engine):
    text = f"""{LOG}players: 4
plays: seat != 0
rules:
  lead: at round start, first_player = previous(first_player)
  note: at turn start, {logged("seat")}
  extra: at turn end, if seat == 1 and turns < 3 then play again
"""
    assert Position(write(text), engine=engine).view().log == 31112


def test_blocks_follow_their_indents(write, engine):
    text = f"""{LOG}rules:
  all: |
    at game start
      for each n in 1..3   # a comment
        if n == 1 then
          if false then {logged(9)}
        else if n == 2 and
            true then
          {logged(2)}

          {logged(3)}
        else {logged(4)}; {logged(5)}
      while log < 1000000, {logged(6)}
"""
    assert Position(write(text), engine=engine).view().log == 5_235_45_6


def test_a_loop_keeps_its_list_while_the_state_changes(write, engine):
    text = """
    state:
      game:
        cup: [2, 3, 3]
        kept: no dice
      player:
        score: 1
    rules:
      keep: at game start, for each die in cup, move die from cup to kept
      level: at game start, for each player with highest score, score += 5
    """
    view = Position(write(text), engine=engine).view(0)
    assert (view.cup, view.kept, view.score, view.others[0].score) == ((), (2, 3, 3), 6, 6)


def test_paying_moving_collecting_and_resetting(write, engine):
    text = """
    state:
      game:
        purse: 3
        pot: 0
        cup: [6, 6, 4, 2]
        ordered: no dice
        loose: no dice
        marks: 7 for each n in 1..2
    rules:
      all: |
        at game start
          pay 5 from purse to pot, pay -1 from pot to purse
          collect [6, 6, 5, 4] from cup into ordered in order
          collect [5, 4, 4] from cup into loose
          move [1, 2] from cup to loose
          marks[1] = 0, reset marks, marks[2] *= 2
    """
    view = Position(write(text), engine=engine).view()
    assert (view.purse, view.pot, view.ordered, view.loose) == (0, 3, (6, 6), (2, 4))
    assert (view.cup, dict(view.marks)) == ((), {1: 7, 2: 14})


def test_rolls_and_what_follows_them(write, engine):
    text = """
    players: 1
    state:
      player:
        any_rolls: 0
        cup_rolls: 0
      turn:
        cup: 3d6
        big: 1 d 20
    rules:
      throw: at turn start, roll cup, roll big, roll [2, 5] in cup, cup += 2 d 6, roll 1 in cup
      any: after roll, any_rolls += 1
      cups: after roll of cup, cup_rolls += 1, if cup_rolls == 3 then roll big
    """
    position = Position(write(text), manual_dice=True, engine=engine)
    for faces in ([2, 2, 3], [20], [6], [4], [13]):
        position.roll(faces)
    view = position.view()
    assert (view.cup, view.big, view.any_rolls, view.cup_rolls) == ((1, 2, 3, 4, 6), (13,), 4, 3)


def test_decisions_inside_actions_and_by_other_players(write, engine):
    text = f"""{LOG}rules:
  noted: after offer, {logged(7)}
actions:
  offer(price in 1..2):
    do:
      - next(me) decides deal
      - {logged("price")}
      - end turn
  accept(tip in [3, 4]):
    decides: deal
    do: {logged("tip")}, {logged("seat")}
"""
    position = Position(write(text), engine=engine)
    position.take(position.actions[1])
    assert (position.seat, str(position.actions)) == (1, "(accept(3), accept(4))")
    position.take(position.actions[1])
    assert (position.seat, position.view().log) == (1, 4127)


def test_state_lasts_as_long_as_its_scope(write, engine):
    text = """
    ends: round == 3
    state:
      game:
        seen: 0
      round:
        turns_so_far: round * 10
      turn:
        once: turns_so_far + 1
    rules:
      count: at turn end, turns_so_far += 1, seen += once
    """
    assert Position(write(text), engine=engine).view().seen == 11 + 12 + 21 + 22 + 31 + 32


RUNAWAYS = {
    "rules:\n  spin: at turn start, while true, log = 0": r":5:\d+: in rule 'spin': this loop is",
    "rules:\n  more: at turn end, play again": r":5:\d+: in rule 'more': the same player",
    "actions:\n  wait:\n    do: for each n in 1..3, log = n": r":5:3: action 'wait' is still",
    "ends: log > 0\nactions:\n  go:\n    do: end turn": r":4:7: the game has not ended",
    "actions:\n  go:\n    when: log > 0": r":5:3: a dead end: no action is legal, out of go",
    "actions:\n  go(a in 1..200, b in 1..200):": r":5:3: in action 'go': more than 10,000 actions",
}


@pytest.mark.parametrize("text", RUNAWAYS)
def test_runaway_games_stop_at_the_piece_to_blame(write, text):
    with pytest.raises(InputError, match=RUNAWAYS[text]):
        Position(write(LOG + text))


def test_the_interpreter_stops_a_runaway_rule_with_the_same_words(write):
    path, messages = write(LOG + next(iter(RUNAWAYS))), []
    for engine in ("native", "interpreter"):
        with pytest.raises(InputError) as caught:
            Position(path, engine=engine)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]
