"""A damaged database is never copied, served, played or upgraded without a word."""

import pytest

from piratedsl import InputError
from piratedsl.league.league import League
from tests.league.helpers import enter, holding, new_league, query


def overwrite(folder, start, data):
    with (folder / "league.sqlite").open("r+b") as file:
        file.seek(start)
        file.write(data)


def wipe_page(folder, name):
    [(page,)] = query(folder, f"SELECT rootpage FROM sqlite_master WHERE name = '{name}'")
    overwrite(folder, (page - 1) * 4096, bytes(4096))


def garble(folder, text, data):
    overwrite(folder, (folder / "league.sqlite").read_bytes().rindex(text), data)


DAMAGE = {
    "a table": lambda folder: wipe_page(folder, "games"),
    "an index": lambda folder: wipe_page(folder, "seats_by_version"),
    "zeros in a source": lambda folder: garble(folder, b"view.booty < 8", bytes(4)),
    "noise in a source": lambda folder: garble(folder, b"view.booty < 8", b"\xff\xfe"),
    "the settings": lambda folder: garble(folder, b'"lineup_games"', b"?"),
    "a lost row": lambda folder: query(folder, "DELETE FROM bots WHERE id = 3"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_refused(tmp_path, kind):
    new_league(club := tmp_path / "club")
    enter(club, "Polly", holding(8))
    DAMAGE[kind](club)
    for attempt in (
        lambda: League(club).back_up(tmp_path / "copy"),
        lambda: League(club).serve(port=0, ready=pytest.fail),
        lambda: League(club).run(jobs=1),
    ):
        with pytest.raises(InputError, match=r"club.league\.sqlite is damaged: .* backup"):
            attempt()
    assert not (tmp_path / "copy").exists()


def test_garbled_text_is_not_blamed_on_a_full_disk(sim, tmp_path):
    new_league(tmp_path)
    enter(tmp_path, "Polly", holding(8))
    DAMAGE["noise in a source"](tmp_path)
    assert "is damaged" in sim("league", "export", tmp_path, "--sources", code=2).stderr
