"""Files as people save them, YAML's traps, and the limits."""

import codecs

import pytest

from piratedsl import InputError, Position, load_rules

CLEAN = """\
name: Café
extends: ship-deck
params:
  rolls: 3
rules:
  bonus: |
    at turn end before "tally"
      if booty == 12 then
        gold += 2 - 1
"""
SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.replace('"tally"', "“tally”").encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "tabs": CLEAN.replace("  ", "\t").replace(": ", ":\t").encode(),
    "non-breaking spaces": CLEAN.replace(" ", "\xa0").encode(),
    "curly quotes": CLEAN.replace("ship-deck", "“ship-deck”").replace("Café", "“Café”").encode(),
    "long dash": CLEAN.replace("2 - 1", "2 \u2013 1").encode(),
    "other case": CLEAN.replace("extends", "Extends").replace("params", "PARAMS").encode(),
    "document markers": f"---\n{CLEAN}...\n".encode(),
    "trailing marker": f"{CLEAN}---\n".encode(),
    "no last newline": CLEAN.rstrip().encode(),
}


def view_after_boxcars(rules):
    position = Position(rules, manual_dice=True, engine="interpreter")
    position.roll([4, 5, 6, 6, 6])
    position.take("stand")
    return repr(position.view(0))


@pytest.mark.parametrize("way", SAVED)
def test_a_file_saved_another_way_is_the_same_game(tmp_path, way):
    (tmp_path / "clean.yaml").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "other.yml").write_bytes(SAVED[way])
    clean, other = load_rules(tmp_path / "clean.yaml"), load_rules(tmp_path / "other.yml")
    assert other.name == "Café"
    assert view_after_boxcars(other) == view_after_boxcars(clean)


def test_invisible_characters_go_unless_they_shape_the_text(write):
    sailor = "\U0001f469\u200d\u2708"
    assert load_rules(write(f"name: {sailor}\nextends: ship\u200d-\u200bdeck")).name == sailor


def test_yaml_does_not_interpret_values(write):
    text = """
    words:
      switch: [on, off]
    state:
      game:
        light: on
        ten: 010
        agreed: yes
    rules:
      no: at game start, light = off
    """
    view = Position(write(text), engine="interpreter").view()
    assert (view.light, view.ten, view.agreed) == ("off", 10, True)


TRAPS = {
    "params:\n  rolls: 1:30": "game.yaml:3:11: unexpected ':'",
    "params:\n  rolls: 2\n  rolls: 3": "game.yaml:4:3: 'rolls' is given twice",
    "params:\n  rolls: 2\nParams:\n  ante: 3": "'params' is given twice",
    "parms:\n  rolls: 2": "Did you mean 'params'?",
    "params:\n  rolls:2": "with a space after the colon",
    "params:\n  - rolls: 2": "no dash in front",
    "actions:\n  stand: {when: max(1, 2) > 3}": "YAML splits {...} at every comma",
    "params:\n  rolls: !!python/object/apply:os.getcwd []": "YAML tags are not allowed",
    "params:\n  rolls: 2\n\tante: 3": "the indents mix tabs and spaces",
    "params:\n  rolls: 2\n   ante: 3": "Check the indent",
    "params:\n  need: [6] + [5]": "round brackets",
    "params:\n  need: [6, 5": "game.yaml:3:9: this is not valid YAML",
    "params:\n  rolls: *three": "unknown alias",
    "```": "Remove the lines of backticks",
    "---\nname: other": "a second YAML document",
    "name: a\0b": "unprintable character U+0000",
}


@pytest.mark.parametrize("text", TRAPS)
def test_traps_are_named(refusal, text):
    assert TRAPS[text] in refusal(f"extends: ship-deck\n{text}")


def lines(pattern, count):
    return "".join(pattern.format(n=n, before=n - 1) + "\n" for n in range(1, count + 1))


TOO_MUCH = {
    "too large: a rule file may hold 100,000 bytes": "#" * 100_001,
    "the YAML nests more than 20 deep": "about: " + "[" * 5000,
    "more than 20,000 values": "examples:\n  - &a0 [1, 1]\n"
    + lines("  - &a{n} [*a{before}, *a{before}, *a{before}, *a{before}]", 15),
    "nests more than 60 deep": "terms:\n  x: " + "not " * 5000 + "true",
    "nests more than 60": "terms:\n  t0: pot\n" + lines("  t{n}: t{before}", 500),
    "this nests more": "rules:\n  r: at turn end, " + "if pot > 0 then " * 500 + "pot = 1",
    "the game is too large": "terms:\n  t0: pot\n" + lines("  t{n}: t{before} + t{before}", 25),
    "over 30,000 expressions": "terms:\n  f(s): ([s[1] + s[1]])\n  x: "
    + "f(" * 25
    + "[pot]"
    + ")" * 25,
    "more than 2,000 values": "state:\n  player:\n    x: 0 for each n in 1..1_000_000_000",
    "cannot be used as dice": "state:\n  game:\n    x: 1..101",
    "more than 4 arguments": "terms:\n  f(a, b, c, e, g): 1",
    "looks at more than 200,000": "params:\n  rolls: max(sum(n..999) for each n in 1..999)",
    "from 1 to 16": "players: 2..17",
}


@pytest.mark.parametrize("message", TOO_MUCH)
def test_limits(refusal, message):
    assert message in refusal(f"extends: ship-deck\n{TOO_MUCH[message]}")


def test_the_depth_and_number_of_files_are_limited(write, refusal):
    write("extends: ship-deck", "v0.yaml")
    for n in range(1, 20):
        write(f"extends: v{n - 1}", f"v{n}.yaml")
    assert "more than 16 files deep" in refusal("extends: v19")
    wide = [write(f"name: w{n}\nextends: ship-deck", f"w{n}.yaml") for n in range(40)]
    assert "more than 32 files" in refusal(f"extends: [{', '.join(wide)}]")


def test_a_folder_or_an_empty_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="no rule file"):
        load_rules(tmp_path)
    (tmp_path / "empty.yaml").write_text("# nothing yet\n")
    with pytest.raises(InputError, match="the file is empty"):
        load_rules(tmp_path / "empty.yaml")
