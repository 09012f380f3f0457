"""Every command shows a bot's failure to load or start with the bot's own lines, and no others."""

import pytest

import piratedsl
from piratedsl.errors import InputError

UNLOADABLE = "1 / 0\n"
UNSTARTABLE = """\
class Polly(__import__("piratedsl").Bot):
    def start_game(self): 1 / 0
    def choose(self, view, actions): return actions[0]
"""


def play(bot):
    piratedsl.play("crows-nest", bot)


def compare(bot):
    piratedsl.compare("crows-nest", bot=bot, games=50, jobs=1)


@pytest.mark.parametrize(
    ("command", "source", "heading"),
    [
        (play, UNLOADABLE, "polly cannot be loaded"),
        (compare, UNLOADABLE, "polly failed in"),
        (compare, UNSTARTABLE, "polly failed in"),
    ],
    ids=["play", "compare", "compare-start"],
)
def test_a_failure_before_play_shows_only_the_bots_code(tmp_path, command, source, heading):
    (bot := tmp_path / "polly.py").write_text(source)
    with pytest.raises(InputError, match=f"(?s){heading}.*polly.py.*ZeroDivisionError") as raised:
        command(bot)
    assert str(raised.value).count('File "') == 1
