import textwrap

import pytest

from piratedsl import InputError, load_rules

FRAME = {"players": "players: 2", "ends": "ends: true", "ranking": "ranking: highest seat"}


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a rule file, and completes it if it is not a variant."""
    monkeypatch.chdir(tmp_path)

    def write(text, name="game.yaml"):
        text = textwrap.dedent(text).lstrip("\n")
        if "extends" not in text:
            missing = (line for key, line in FRAME.items() if f"\n{key}:" not in f"\n{text}")
            text = "\n".join((text, *missing))
        (tmp_path / name).write_text(text, encoding="utf-8")
        return name

    return write


@pytest.fixture
def refusal(write):
    """The message with which a rule file is refused."""

    def refusal(text, **settings):
        with pytest.raises(InputError) as caught:
            load_rules(write(text), settings)
        return str(caught.value)

    return refusal


@pytest.fixture(params=["native", "interpreter"])
def engine(request):
    return request.param
