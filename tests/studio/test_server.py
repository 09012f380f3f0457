"""What the studio's server answers, and what it refuses."""

import json
import time
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from piratedsl import InputError, odds
from piratedsl.studio.runner import Runner

VARIANT = "name: Mine\nextends: ship-deck\nparams:\n  rolls: 3\n"
ENDLESS = "extends: ship-deck\nrules:\n  spin: at turn end, while gold >= 0, score = 1 - score\n"


def table(studio, text, seats, **more):
    key = studio.ask("outline", text=text)["game"]["key"]
    return {"text": text, "key": key, "seats": seats, "seed": 1, "moves": [], **more}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "dice.example"},
        {"Host": "localhost.example:80"},
        {"Origin": "http://dice.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_and_host_names_are_refused(studio, headers):
    body = {"file": "mine.yaml", "text": VARIANT}
    assert studio.send("/api/save", body, headers).getresponse().status == 403
    assert studio.send("/", None, headers).getresponse().status == 403
    assert not [*studio.folder.iterdir()]


def test_a_form_cannot_stand_in_for_json(studio):
    body, headers = {"file": "mine.yaml", "text": VARIANT}, {"Content-Type": "text/plain"}
    assert studio.send("/api/save", body, headers).getresponse().status == 415
    assert "needs 'text'" in studio.ask("outline", 400, text=7)["error"]
    assert "another folder" in studio.ask("save", 400, text="", folder="elsewhere")["error"]


def test_only_rule_files_in_the_folder_are_touched(studio):
    outer = studio.folder.parent
    (outer / "private.yaml").write_text(VARIANT)
    (studio.folder / "link.yaml").symlink_to(outer / "private.yaml")
    (studio.folder / "dangling.yaml").symlink_to(outer / "new.yaml")
    (studio.folder / "out").symlink_to(outer)
    (studio.folder / "bot.py").write_text(VARIANT)
    (studio.folder / "bot.yaml").symlink_to(studio.folder / "bot.py")
    outside = ["../private.yaml", str(outer / "private.yaml"), "link.yaml", "out/private.yaml"]
    for name in [*outside, "dangling.yaml", "bot.py", "bot.yaml"]:
        assert "not the name" in studio.ask("read", 400, file=name)["error"]
        assert "not the name" in studio.ask("save", 400, file=name, text="x")["error"]
        [problem] = studio.ask("outline", text=f"extends: {name}")["problems"]
        assert problem["line"] == 1 and "there is no rule file inside" in problem["message"]
    for name in ["", "a\0.yaml", ".github/run.yaml"]:
        studio.ask("save", 400, file=name, text="x")
    assert studio.ask("files") == {"files": []}
    assert (outer / "private.yaml").read_text() == VARIANT and not (outer / "new.yaml").exists()


def test_a_draft_extends_files_of_the_folder(studio):
    (studio.folder / "sub").mkdir()
    (studio.folder / "base.yaml").write_text(VARIANT)
    (studio.folder / "compose.yaml").write_text("services: {}")
    text = "extends: ../base\nparams:\n  rolls: 2"
    game = studio.ask("outline", file="sub/a.yaml", text=text)["game"]
    assert (game["parent"], game["files"]) == ("Mine", ["base.yaml"])
    [change] = game["changes"]
    assert (change["name"], change["runs"]) == (
        "rolls",
        [["old", "3"], ["same", " → "], ["new", "2"]],
    )
    assert studio.ask("files") == {"files": ["base.yaml"]}


def test_a_long_piece_is_compared_word_by_word(studio):
    text = "extends: pig\nranking: highest score, highest turns\n"
    (studio.folder / "base.yaml").write_text(text)
    changed = text.replace("pig", "base").replace("highest turns", "lowest turns")
    [change] = studio.ask("outline", text=changed)["game"]["changes"]
    assert [run for run in change["runs"] if run[0] != "same"] == [
        ["old", "highest"],
        ["new", "lowest"],
    ]


def test_a_save_goes_only_over_the_text_that_was_read(studio):
    first = studio.ask("save", text="one")
    assert "already exists" in studio.ask("save", 409, text="two")["error"]
    (studio.folder / "mine.yaml").write_text("theirs")
    studio.ask("save", 409, text="two", revision=first["revision"])
    assert studio.ask("read")["text"] == "theirs"


def test_a_save_keeps_the_permissions_of_the_file(studio):
    first = studio.ask("save", text="one")
    (studio.folder / "mine.yaml").chmod(0o640)
    studio.ask("save", text="two", revision=first["revision"])
    assert (studio.folder / "mine.yaml").stat().st_mode & 0o777 == 0o640


def test_the_odds_are_those_of_the_library(studio):
    chart = studio.ask("odds", text=VARIANT, of="booty")
    for series, game in zip(chart["series"], ["short-plank", "ship-deck"], strict=True):
        expected = odds(game, "booty").distribution
        assert series["chances"] == pytest.approx([expected.get(n, 0) for n in range(13)])
    assert "Did you mean 'booty'" in studio.ask("odds", 400, text=VARIANT, of="boty")["error"]


def test_the_odds_of_a_game_with_secrets_are_sampled(studio):
    (studio.folder / "cups.yaml").write_text(
        "language: 2\nplayers: 2\nends: round == 1\nranking: highest sum(cup)\n"
        "params: {dice: 2}\nstate:\n  player: {cup: secret dice d 6}\n"
        "rules:\n  shake: at round start, for each player, roll cup\n"
        "actions:\n  wait: {do: end turn}\n  knock: {do: end turn}\n"
    )
    text = "extends: cups\nparams: {dice: 1}"
    chart = studio.ask("odds", text=text, of="sum(cup) + sum(next(me).cup)")
    assert chart["is_estimate"] and "played by random" in chart["note"]
    assert [series["mean"] for series in chart["series"]] == pytest.approx([7, 14], rel=0.05)


def test_only_bundled_bots_are_run(studio):
    (studio.folder / "bot.py").write_text("open('ran', 'w')\ndef choose(view, actions): ...")
    for name in ["bot.py", "bot", "os", "expert:model=bot.py"]:
        refusal = studio.ask("play", 400, **table(studio, VARIANT, [name, name]))
        assert "not a bundled bot" in refusal["error"]
    assert not (studio.folder / "ran").exists()


def test_a_game_is_the_same_when_its_moves_are_sent_again(studio):
    game = table(studio, VARIANT, ["", "random"])
    early, late = (studio.ask("play", **game | {"moves": [0] * count}) for count in (1, 2))
    assert late["story"][: len(early["story"])] == early["story"] != late["story"]
    whole = studio.ask("play", **game | {"seats": ["chaser", "random"]})
    assert whole["story"][-1]["kind"] == "end" and whole["winners"] and not whole["actions"]
    assert studio.ask("play", **game | {"moves": [0] * 2}) == late
    studio.ask("play", 400, **game | {"moves": [9]})


def hands(answer):
    """The faces that any board of the answer shows, for each seat."""
    found = [set(), set()]
    for board in [answer["board"], *answer["latest"]]:
        for seat, player in enumerate(board["players"]):
            dice = (d for item in player["items"] if item["name"] == "hand" for d in item["dice"])
            found[seat] |= {die["face"] for die in dice} - {None}
    return [bool(faces) for faces in found]


def test_only_the_seat_to_move_is_sent_its_secrets(studio):
    game = table(studio, "extends: liars-dice", ["", ""])
    for viewer in (None, 1):
        covered = studio.ask("play", **game | {"viewer": viewer})
        assert covered["must_pass"] and not covered["actions"] and hands(covered) == [False, False]
        studio.ask("hint", 400, **game | {"viewer": viewer})
    assert hands(studio.ask("play", **game | {"viewer": 0})) == [True, False]
    assert hands(studio.ask("play", **game | {"viewer": 0, "moves": [0]})) == [False, False]
    assert hands(studio.ask("play", **game | {"viewer": 1, "moves": [0]})) == [False, True]
    assert hands(studio.ask("play", **game | {"seats": ["", "random"]})) == [True, False]
    # Other dice make no difference to what both may see.
    assert studio.ask("play", **game | {"seed": 2}) == covered


def test_a_secret_choice_of_a_bot_is_not_sent(studio):
    game = table(studio, "extends: secret-bid", ["random", ""])
    first, *others = (studio.ask("play", **game | {"seed": seed}) for seed in range(4))
    assert first["actions"] and all(other == first for other in others)


def test_a_move_cannot_be_taken_back_once_it_has_shown_a_secret(studio):
    game = table(studio, "extends: liars-dice", ["", ""], viewer=1)
    after_a_bid = studio.ask("play", **game | {"moves": [0]})
    assert after_a_bid["can_undo"]
    [call] = [action["index"] for action in after_a_bid["actions"] if action["name"] == "call"]
    assert not studio.ask("play", **game | {"moves": [0, call]})["can_undo"]


def test_an_endless_rule_is_found_at_its_line(studio):
    [problem] = studio.ask("playtest", text=ENDLESS)["problems"]
    assert (problem["severity"], problem["line"]) == ("error", 3)


def test_work_that_never_ends_is_stopped():
    with closing(Runner(seconds=0.2)) as runner, pytest.raises(InputError, match="was stopped"):
        runner.call(lambda: True, time.sleep, 3600)


def test_a_comparison_holds_up_nothing_can_be_stopped_and_comes_in_parts(studio):
    text = "name: Mine\nextends: short-plank\nparams:\n  rolls: 2\n"
    body = {"file": "mine.yaml", "text": text}
    with closing(studio.send("/api/compare", body | {"seconds": 3600})):
        assert studio.ask("outline", text=VARIANT)["game"]["name"] == "Mine"
        studio.ask("save", text=text)
    response = studio.send("/api/compare", body | {"seconds": 1}).getresponse()
    first, *_, last = map(json.loads, response)
    assert 0 < first["games"] <= last["games"] and not first["is_final"]
    assert last["is_final"] and last["names"] == ["Mine", "Short Plank"] and last["summary"]
    [rolls] = [row for row in last["sections"][0]["rows"] if row["label"] == "rolls"]
    assert rolls["direction"] == -1


def test_bad_arguments(sim, studio):
    assert "Did you mean 'ship-deck'" in sim("studio", "shipdeck", code=2).stderr
    taken = urlsplit(studio.address).port
    assert f"cannot listen on port {taken}" in sim("studio", "--port", taken, code=2).stderr
