"""`explain --html`."""

import html
import re

import pytest

from piratedsl import explain
from piratedsl.bundled import rule_files

ROW = re.compile(r'<div class="row (\w*)">(.*?)</div>', re.S)


def rows(page):
    """Each row's mark and its words."""
    return [(mark, words_of(row)) for mark, row in ROW.findall(page)]


def words_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def test_what_a_house_rule_changes_is_listed_first_and_marked_in_place(sim, variant, tmp_path):
    text = """
        params:
          rolls: 3
        rules:
          pass the start: remove
          tip: at turn end, if booty >= 10 then gold += 1
        """
    sim("explain", "--rules", variant(text), "--html", "sheet.html")
    page = (tmp_path / "sheet.html").read_text("utf-8")
    changes, rules = page.split('<div id="rules">')
    assert "What differs from Ship Deck" in changes
    tip = "if booty is at least 10 then gold goes up by 1"
    assert rows(changes) == [
        ("changed", "rolls changed 3 was 5"),
        ("new", f"tip new At the end of each turn, {tip}"),
        ("removed", "pass the start removed"),
    ]
    marked = [row for row in rows(rules) if row[0]]
    assert marked == [("changed", "rolls changed 3"), ("new", f"tip new {tip}")]
    assert "<mark> (3)</mark>" in rules


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("ship-deck", "aboard no dice"),
        ("ship-deck", "cup 5 dice with 6 sides"),
        ("cursed-die", "cup changed (dice (5) \u2212 1) dice with 6 sides + 1 cursed"),
        ("heckmeck", "die 1, 2, 3, 4, 5, worm (worth 5)"),
        ("two-crews", "Teams new 2"),
        ("liars-dice", "A round ends after a turn when loser is not nobody"),
    ],
)
def test_the_rules_are_spelt_out(name, row):
    assert row in [words for _, words in rows(explain(name).to_html())]


@pytest.mark.parametrize("name", rule_files())
def test_no_piece_of_a_bundled_game_is_left_off(name):
    explained = explain(name)
    sheet = rows(explained.to_html().partition('<div id="rules">')[2])
    assert len(sheet) == len({(p.section, p.name) for p in explained.pieces if p.name != "history"})


def test_the_text_stays_text(variant):
    markup = "<img src=x onerror=alert>"
    text = f'about: "{markup}"\nrules:\n  "{markup}": at turn end, gold += 1  # {markup}'
    page = explain(variant(text)).to_html()
    assert "<img" not in page
    assert words_of(page).count(markup) == 5
