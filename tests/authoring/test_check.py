import json
from pathlib import Path

import pytest

from piratedsl import check, load_rules
from piratedsl.bundled import rule_files


def found(*files, players=2, **options):
    findings = check(*files, players=players, **options).findings
    return [(each.severity, each.line, each.message) for each in findings]


@pytest.mark.parametrize("name", rule_files())
def test_every_bundled_game_passes_without_a_warning(name):
    players = min(load_rules(name).players, key=lambda count: abs(count - 3))
    assert found(name, players=players) == []


def test_all_problems_come_at_once_each_with_place_caret_and_hint(sim, variant):
    variant("params:\n  rols: 3\n", name="parent.yaml")
    variant(
        """
        rules:
          bonus: |
            at turn end
              if boty > 3 then gld += 1
        """,
        extends="parent",
    )
    done = sim("check", "mine.yaml", code=2)
    assert done.stdout == "mine.yaml: 3 problems.\n"
    assert (
        "mine.yaml:6:10: unknown name 'boty'\n"
        "    if boty > 3 then gld += 1\n"
        "       ^^^^\n"
        "Did you mean 'booty'?"
    ) in done.stderr
    assert "mine.yaml:6:24: unknown name 'gld'" in done.stderr
    assert "parent.yaml:4:3: nothing uses the parameter 'rols'" in done.stderr


def test_a_dead_end_comes_with_the_way_there(variant):
    (finding,) = check(variant("actions:\n  stand:\n    when: qualified\n"), players=2).findings
    assert finding.message.startswith("a dead end: no action is legal")
    assert "A random game got there like this:" in finding.hint
    assert "count rolls: rolls left down to 0" in finding.hint


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("actions:\n  stand:\n    do: score = 0\n", 4, "action 'stand' is still being taken"),
        ("ends: false\n", 3, "the game has not ended"),
        ("rules:\n  spin: at turn end, while true, gold += 0\n", 4, "in rule 'spin': this loop"),
        ("rules:\n  split: at turn end, gold += 9 // booty\n", 4, "in rule 'split': division by"),
    ],
)
def test_random_games_find_what_goes_wrong_only_in_play(variant, text, line, message):
    ((severity, at, said),) = found(variant(text))
    assert (severity, at) == ("error", line)
    assert said.startswith(message)


def test_what_never_happens_is_a_warning(sim, variant):
    variant(
        """
        rules:
          rare: at turn end, if booty == 12 and rolls_left == 4 then gold += 1
          never: at turn end, if booty > 12 then gold += 1
        actions:
          mutiny:
            when: gold > 999
        ranking: highest ante
        """
    )
    result = json.loads(sim("check", "mine.yaml", "--players", 2, "--format", "json").stdout)
    assert result["ok"]
    assert [(f["severity"], f["line"], f["message"]) for f in result["files"][0]["findings"]] == [
        ("warning", 5, "rule 'never' never did anything in 2,000 random games"),
        ("warning", 7, "action 'mutiny' was never taken in 2,000 random games"),
        ("warning", 9, "everyone always tied in 2,000 random games"),
    ]


def test_each_of_many_rules_is_watched(variant):
    rules = (
        f"  r{n}: at turn end, if booty == {99 if n == 45 else 7} then gold += 1" for n in range(50)
    )
    assert found(variant("\n".join(["rules:", *rules]))) == [
        ("warning", 49, "rule 'r45' never did anything in 2,000 random games")
    ]


def test_a_problem_says_with_how_many_players_it_shows(variant):
    text = "players: 2..3\nrules:\n  odd: at turn end, gold += booty // (3 - players)\n"
    ((_, _, message),) = found(variant(text), players=None)
    assert message.endswith("division by zero (with 3 players)")


def test_settings_are_checked_with_the_file():
    ((severity, _, message),) = found("pig", settings={"gaol": 3})
    assert (severity, message) == ("error", "unknown parameter 'gaol'")


def test_one_bad_file_does_not_hide_the_others(variant):
    Path("games").mkdir()
    variant("params:\n  goal: 9\n", "pig", "games/good.YML")
    variant("prams:\n", "pig", "games/bad.yaml")
    result = check("games", "absent.yaml", players=2)
    assert [(Path(file.file).name, file.ok) for file in result.files] == [
        ("bad.yaml", False),
        ("good.YML", True),
        ("absent.yaml", False),
    ]
    assert [row["ok"] for row in result.records()] == [False, True, False]


def test_a_bots_fault_comes_with_a_game_to_replay(sim, tmp_path):
    (tmp_path / "typo.py").write_text("def choose(view, actions):\n    return view.boty\n")
    said = sim("check", "typo.py", "--rules", "mutiny", code=2).stderr
    assert 'typo.py", line 2, in choose' in said
    assert "Did you mean 'booty'?" in said
    record = said.partition("pirate-sim replay ")[2].strip()
    assert "typo faults and loses" in sim("replay", record).stdout


def test_a_bot_that_prints_passes_with_a_warning():
    Path("loud.py").write_text("def choose(view, actions):\n    print('Arr')\n    return 'stand'\n")
    assert found("loud.py", rules="mutiny") == [
        ("warning", None, "loud.py prints, which slows it down:")
    ]


def test_a_bot_needs_its_game():
    (finding,) = check("mine.py").findings
    assert "--rules" in finding.hint
