"""What the layout of steps means, in each language version."""

import pickle
import re
import textwrap
import warnings
from pathlib import Path

import pytest

from piratedsl import Position, bundled, check, load_rules, new_rules

pytestmark = pytest.mark.filterwarnings("error")
FRAME = (
    "language: {}\nparams:\n  a: true\n  b: true\nstate:\n  game:\n    x: 0\nterms:\n  t: a or b\n"
)
CASES = [(True, True), (True, False), (False, True), (False, False)]
INNER, OUTER = [1, 2, 0, 0], [1, 0, 2, 2]
UNDER_THE_OUTER = "if a then for each n in 1..1, if b then x = 1\nelse x = 2"


def game(steps, language, style="|"):
    body = textwrap.indent(f"at game start,\n{textwrap.indent(steps, '  ')}", "    ")
    return f"{FRAME.format(language)}rules:\n  r: {style}\n{body}\n"


def outcomes(file):
    loaded = (load_rules(file, {"a": a, "b": b}) for a, b in CASES)
    return [Position(rules, engine="interpreter").view(0).x for rules in loaded]


@pytest.mark.parametrize(
    ("steps", "style"),
    [
        (UNDER_THE_OUTER, "|"),
        (UNDER_THE_OUTER, ""),
        (UNDER_THE_OUTER, ">"),
        ("if a then if b then x = 1\nelse x = 2", "|"),
        ("if a then x = 0, if b then\n  x = 1\nelse\n  x = 2", "|"),
        ("if a then if b then x = 1 if b\n  else 7\nelse x = 2", "|"),
        ("if a then\n  if b then x = 1\nelse x = 2", ""),
    ],
)
def test_an_else_follows_the_layout_in_2_and_keeps_its_meaning_in_1(write, steps, style):
    assert outcomes(write(game(steps, 2, style))) == OUTER
    with pytest.warns(UserWarning, match="stands under 'if a', but belongs to 'if b'") as caught:
        assert outcomes(write(game(steps, 1, style))) == INNER
    shown, kept = re.findall(r"at game start\n((?: {6}.*\n?)+)", str(caught[0].message))
    for language in (1, 2):
        assert outcomes(write(game(textwrap.dedent(shown), language))) == OUTER
        assert outcomes(write(game(textwrap.dedent(kept), language))) == INNER


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("if a then if b then x = 1 else x = 2", INNER),
        ("if a then if b then x = 1\n          else x = 2", INNER),
        ("if a then\n  if b then x = 1\n  else x = 2", INNER),
        ("if a then\n  if b then x = 1\nelse x = 2", OUTER),
        ("if a then x = 1\nelse if b then x = 2\nelse x = 3", [1, 1, 2, 3]),
        ("if a then x = 1 else if b then x = 2\nelse x = 3", [1, 1, 2, 3]),
        ("if a then x = 1\n  else x = 2", [1, 1, 2, 2]),
        ("if a then if b then x = 1\n          else x = 2\nelse x = 3", [1, 2, 3, 3]),
    ],
)
def test_a_plain_layout_means_the_same_in_both(write, steps, expected):
    assert outcomes(write(game(steps, 2))) == expected
    if steps.count("else") == 1 or "if b then x = 2" in steps:
        assert outcomes(write(game(steps, 1))) == expected


def test_an_else_may_follow_a_loop_in_2(write, refusal):
    steps = "if a then for each n in 1..3, x += n\nelse x = 2"
    assert outcomes(write(game(steps, 2))) == [6, 6, 2, 2]
    assert "In 'language: 2'" in refusal(game(steps, 1))


@pytest.mark.parametrize(
    ("steps", "style", "said"),
    [
        ("if a then if b then x = 1\n    else x = 2", "|", "does not show which 'if'"),
        ("if a then x = 3; if b then x = 1\nelse x = 2", "|", "does not show which 'if'"),
        ("if a then x = 1,\nx += 2", "", "the 'if' above governs this, which is not indented"),
        ("if a then x = 1;\n  x += 2", "", "indented, but the 'if' does not govern it"),
    ],
)
def test_a_layout_that_cannot_be_followed_is_refused_in_2(write, refusal, steps, style, said):
    assert said in refusal(game(steps, 2, style))
    with pytest.warns(UserWarning, match=said):
        load_rules(write(game(steps, 1, style)))


def test_each_file_is_read_by_its_own_version(write):
    warnings.filterwarnings("ignore", ".*stands under")
    old, new = write(game(UNDER_THE_OUTER, 1), "old.yaml"), write(game(UNDER_THE_OUTER, 2), "n.yml")
    assert outcomes(write("language: 2\nextends: old")) == INNER
    assert outcomes(write("extends: n")) == OUTER
    assert outcomes(pickle.loads(pickle.dumps(load_rules(new)))) == OUTER
    assert load_rules(old).digest != load_rules(new).digest
    assert not check(write("extends: [old, n]")).ok
    [finding] = [each for each in check(old).findings if "stands under" in each.message]
    assert (finding.severity, finding.line) == ("warning", 14)


@pytest.mark.parametrize(("language", "style", "meaning"), [(1, "|", INNER), (2, "", OUTER)])
def test_a_starter_copies_a_rule_with_its_meaning(write, language, style, meaning):
    warnings.filterwarnings("ignore", ".*stands under")
    starter = new_rules("mine", write(game(UNDER_THE_OUTER, language, style)))
    starter.write_text(re.sub("(?m)^  # ", "  ", starter.read_text()))
    assert "language: 2" in starter.read_text()
    assert outcomes(starter) == meaning


def test_bundled_games_are_the_same_rules_in_both_versions(write):
    for name, path in bundled.rule_files().items():
        text = path.read_text(encoding="utf-8")
        assert "\nlanguage: 2\n" in text
        Path(path.name).write_text(text.replace("language: 2\n", ""), encoding="utf-8")
        assert load_rules(path.name).digest == load_rules(path).digest, name


def test_an_older_copy_of_a_bundled_game_is_the_same_parent(write):
    text = bundled.rule_files()["ship-deck"].read_text(encoding="utf-8")
    Path("ship-deck.yaml").write_text(text.replace("language: 2\n", ""), encoding="utf-8")
    write("extends: ship-deck\nparams:\n  rolls: 2", "mine.yaml")
    assert Position(write("extends: [mine, boxcars]"), engine="interpreter").view().rolls == 2


def test_a_league_repeats_the_warning_of_its_rules(sim, tmp_path):
    (tmp_path / "tax.yaml").write_text(
        "extends: crows-nest\nrules:\n  tax: |\n    at turn end\n"
        "      if qualified then if booty > 9 then gold += 1\n      else gold -= 1\n"
    )
    warned = sim("league", "init", "club", "--rules", "tax.yaml", "--trust-bots").stderr
    assert "else" in warned
    assert "else" in sim("league", "standings", "club").stderr
