"""What stops an analysis: an error in play, a limit, or a bot that hangs or crashes."""

import pytest

from piratedsl import InputError, TooLargeError, coach, compare, load_rules, odds, play, solve
from tests.solver.small_games import written

UNREAD = """
players: 1
state:
  player:
    score: 0
    note: 1
    heap: no dice
    marks: 0 for each x in 1..5
  turn:
    cup: 2 d 6
rules:
  throw: at turn start, roll cup
  aside: at turn end, STEP
actions:
  low:
    do: score += 1, end turn
  high:
    do: score += sum(cup), end turn
ends: round == 60
ranking: highest score
"""
WIDE = """
players: 2
state:
  player:
    bid: 0
actions:
  raise(by in 1..9000):
    do: bid += by, end turn
ends: round == 3
ranking: highest bid
"""


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("heap += cup", "more than 100 dice"),
        ("note *= 2", "overflows"),
        ("note += 90000000", "overflows"),
        ("note = 1 // (sum(cup) - 12)", "zero"),
        ("note = 1 // (score - 24)", "zero"),
        ("marks[sum(cup)] = 1", "game.yaml:13"),
    ],
)
def test_unread_state_keeps_its_errors(step, message, tmp_path):
    rules = written(tmp_path, UNREAD.replace("STEP", step))
    for bots in (None, "random"):
        with pytest.raises(InputError, match=message):
            solve(rules, bots)


def test_an_error_counts_only_where_play_can_meet_it(tmp_path):
    rules = written(tmp_path, UNREAD.replace("STEP", "note = 1 // (score - 12)").replace("60", "2"))
    with pytest.raises(InputError, match="zero"):
        odds(rules, "sum(cup)")
    assert solve(rules, lambda view, actions: "low").values == pytest.approx([2])
    harmless = written(tmp_path, UNREAD.replace("STEP", "note = (note * 7 + sum(cup)) % 999983"))
    assert solve(harmless).values == pytest.approx([420])


def test_a_game_with_very_many_actions_is_refused_before_it_is_explored(tmp_path):
    rules = written(tmp_path, WIDE)
    with pytest.raises(TooLargeError, match="states between turns"):
        solve(rules, memory=0.5)
    with pytest.raises(TooLargeError, match="legal actions together"):
        solve(rules, strategy=5, memory=0.5)
    with pytest.raises(TooLargeError, match="bots would be called"):
        solve(rules, ["random", "random"], memory=0.5)


BAD_BOTS = {
    "import itertools\ndef choose(v, a): sum(itertools.repeat(0))": r"(?s)line 2.*limit of 0.2 s",
    "import os\ndef choose(v, a): os._exit(7)": "exit code 7",
    "import os\nos._exit(8)\ndef choose(v, a): pass": "exit code 8",
}
HANGS, CRASHES, CRASHES_AT_ONCE = BAD_BOTS
COMMANDS = {
    "odds": lambda bot: odds("crows-nest", "booty", bot, time_limit=0.2),
    "solve": lambda bot: solve("crows-nest", ["hold", bot], time_limit=0.2),
    "coach": lambda bot: coach("crows-nest", bot, time_limit=0.2),
    "compare": lambda bot: compare("crows-nest", bot=bot, jobs=1, time_limit=0.2),
}


@pytest.mark.parametrize(
    ("command", "source"),
    [*((name, HANGS) for name in COMMANDS), ("solve", CRASHES), ("odds", CRASHES_AT_ONCE)],
)
def test_a_bot_that_hangs_or_crashes_is_named(command, source, tmp_path):
    (tmp_path / "bad.py").write_text(source)
    with pytest.raises(
        InputError, match=f"(?s)bad failed.*{BAD_BOTS[source].removeprefix('(?s)')}"
    ):
        COMMANDS[command](tmp_path / "bad.py")


@pytest.mark.parametrize(("source", "cause"), [(HANGS, "limit of 0.2 s"), (CRASHES, "exit code 7")])
def test_play_goes_on_without_such_a_bot(source, cause, tmp_path, capsys):
    (tmp_path / "bad.py").write_text(source)
    (tmp_path / "chatty.py").write_text("def choose(v, a):\n print('ahoy'); return a[0]")
    bots = [tmp_path / "bad.py", tmp_path / "chatty.py"]
    game = play(
        load_rules("pig", {"goal": 10}),
        bots,
        humans=[],
        seed=1,
        time_limit=0.2,
        record=tmp_path / "game.yaml",
    )
    assert cause in str(game) and "chatty wins" in str(game) and "ahoy" in capsys.readouterr().out
