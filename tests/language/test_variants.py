import pickle

import pytest

from piratedsl import InputError, Position, load_rules


def variant(body, parent="ship-deck"):
    return f"extends: {parent}\n{body}\n"


def test_settings_override_parameters():
    rules = load_rules("ship-deck", {"need": [6, 4], "starter": "winner", "playoff": True})
    view = Position(rules, engine="interpreter").view()
    assert (view.need, view.starter, view.playoff) == ((6, 4), "winner", True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rols": 3}, "--set:1:1: unknown parameter 'rols'.*Did you mean 'rolls'"),
        ({"rolls": "true"}, "--set:1:7: 'rolls' must be a number, and this is true or false"),
        ({"starter": "winer"}, "unknown name 'winer'.*Did you mean 'winner'"),
        ({"starter": 3}, "Choose from: rotate, winner, fixed"),
        ({"rolls": "gold"}, "'gold' changes in play"),
        ({"rolls": "2.5"}, "Numbers are whole"),
        ({"rolls": ""}, "a value is missing"),
        ({"dice": 101}, "there cannot be 101 dice"),
        ({"sides": 0}, "a die cannot have 0 sides"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        load_rules("ship-deck", settings)


def test_bundled_games_are_found_by_name_or_by_their_path_in_a_clone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("crows-nest", "crows-nest.yaml", "rules/crows-nest.yaml", "./rules/crows-nest"):
        assert load_rules(name).name == "Crow's Nest"
    with pytest.raises(InputError, match="Did you mean 'crows-nest'"):
        load_rules("crowsnest")
    with pytest.raises(InputError, match="no rule file"):
        load_rules("elsewhere/crows-nest.yaml")


def test_a_file_can_extend_its_bundled_namesake(write):
    rules = load_rules(write(variant("params:\n  rolls: 2"), "ship-deck.yml"))
    assert Position(rules, engine="interpreter").view().rolls == 2


def test_a_replacement_keeps_its_place_and_an_action_its_other_keys(write):
    body = """rules:
  ante up: at round start, for each player, score = 9
actions:
  stand:
    when: true"""
    position = Position(write(variant(body)), manual_dice=True, engine="interpreter")
    assert (position.view().score, position.view().pot) == (0, 0)
    position.roll([1, 1, 1, 1, 1])
    position.take("stand")
    assert position.view().seat == 1


def test_variants_combine_and_share_their_parent(write):
    write(variant("params:\n  ante: 3"), "dear.yaml")
    view = Position(write("extends: [crows-nest, dear]"), engine="interpreter").view()
    assert (view.rolls, view.ante, view.in_order) == (3, 3, False)


@pytest.mark.parametrize(
    ("first", "second", "settled", "piece"),
    [
        ("params:\n  ante: 2", "params:\n  ante: 3", "params:\n  ante: 4", "parameter 'ante'"),
        ("ends: true", "ends: round > 1", "ends: true", "'ends'"),
        ("rules:\n  tally: remove", "rules:\n  tally: at turn end, score = 1", "", "rule 'tally'"),
        (
            "actions:\n  reroll: remove",
            "actions:\n  reroll:\n    when: true",
            "",
            "action 'reroll'",
        ),
    ],
)
def test_two_changes_to_one_piece_must_be_settled(write, refusal, first, second, settled, piece):
    write(variant(first), "a.yaml")
    write(variant(second), "b.yaml")
    for order in ("a, b", "b, a"):
        assert f"{piece} is changed both here and in" in refusal(f"extends: [{order}]")
        assert load_rules(write(f"extends: [{order}]\n{settled or first}"))


def test_the_same_change_twice_is_no_conflict(write):
    write(variant("params:\n  rolls: 3"), "three.yaml")
    assert load_rules(write("extends: [short-plank, three]")).digest == (
        load_rules("short-plank").digest
    )


def test_a_circle_of_files_is_named(write, refusal):
    write("extends: b", "a.yaml")
    write("extends: game", "b.yaml")
    assert "circle: game.yaml -> a.yaml -> b.yaml -> game.yaml" in refusal("extends: a")
    assert "circle: game.yaml -> game.yaml" in refusal("extends: game")


def test_misspelt_replacements_are_never_silent(write, refusal):
    assert "Did you mean 'rolls'?" in refusal(variant("params:\n  rols: 2"))
    assert "Did you mean 'rolls'?" in refusal(variant("params:\n  Rolls: 2"))
    assert "no rule 'take pott' to remove" in refusal(variant("rules:\n  take pott: remove"))
    for body in ("terms:\n  bootty: 1", "rules:\n  Take pot: at round end, pot = 0"):
        (warning,) = load_rules(write(variant(body))).warnings
        assert "is new, and replaces nothing" in str(warning)


def test_rules_travel_without_their_files(write, tmp_path):
    rules = load_rules(write(variant("params:\n  rolls: 2")), {"ante": 2})
    sent = pickle.dumps(rules)
    (tmp_path / "game.yaml").unlink()
    assert pickle.loads(sent).digest == rules.digest != load_rules("ship-deck").digest


def test_errors_survive_pickling():
    with pytest.raises(InputError) as caught:
        load_rules("ship-deck", {"rolls": "x"})
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
