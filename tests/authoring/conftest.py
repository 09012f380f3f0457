from pathlib import Path
from textwrap import dedent

import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def variant():
    """Writes a variant of a bundled game, with its own text from line 3, and gives its name."""

    def write(text, extends="ship-deck", name="mine.yaml"):
        heading = f"name: Mine\nextends: {extends}\n"
        Path(name).write_text(heading + dedent(text).lstrip("\n"), encoding="utf-8")
        return name

    return write
