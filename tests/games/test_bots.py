"""What every bundled bot must do, and that the stronger ones are stronger."""

from random import Random

import pytest

from piratedsl.bundled import rule_files
from piratedsl.engine.position import Position
from piratedsl.players.finding import bundled_bots, default_field
from piratedsl.players.loading import load_bot
from tests.games.scripted import rules_of, shares, simulate, standard_error

FAMILIES = {
    "ship-deck": {"chaser", "hold"},
    "two-crews": {"chaser", "hold", "crewmate"},
    "running-total": {"hold"},
    "buccaneer-bones": {"greedy", "navigator"},
    "buccaneer-bones-solo": {"greedy", "navigator"},
    "liars-dice": {"counter", "bluffer"},
    "shut-the-box": {"shut_the_box"},
    "zombie-dice": {"zombie_dice"},
    "button-men": {"button_men"},
    **{name: {name} for name in ("pig", "midnight", "threes", "farkle", "yahtzee")},
    **{name: {name} for name in ("heckmeck", "sushizock", "hog")},
}


@pytest.mark.parametrize(("name", "bots"), FAMILIES.items())
def test_a_bot_enters_only_the_games_it_was_written_for(name, bots):
    assert {bot.bundled for bot in default_field(rules_of(name).names)} == {*bots, "random"}


@pytest.mark.parametrize("name", rule_files())
def test_every_game_has_bots_that_never_fault(name):
    rules = rules_of(name)
    field = default_field(rules.names)
    assert len(field) >= 2
    for players in {rules.players[0], min(4, rules.players[-1])}:
        for bot in field:
            assert (simulate(rules, [bot] * players, 20).places >= 0).all()


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("mutiny+split-booty+knockout+starters-ante+starters-cap", {"dice": 6, "rolls": 30}),
        ("crows-nest", {"dice": 3, "sides": 8}),
        ("buccaneer-bones", {"wrap": True, "dice": 5, "rerolls": 0}),
        ("midnight", {"dice": 8, "need": "[1, 1, 4]"}),
        ("threes", {"dice": 8}),
        ("yahtzee", {"rolls": 1}),
    ],
)
def test_bots_cope_with_other_settings(name, settings):
    rules = rules_of(name, **settings)
    for bot in default_field(rules.names):
        assert (simulate(rules, [bot] * 2, 2, engine="interpreter").places >= 0).all()


@pytest.mark.parametrize("name", FAMILIES)
def test_pure_bots_keep_their_promise(name):
    rules, rng = rules_of(name), Random(1)
    for spec in default_field(rules.names):
        seasoned, position = load_bot(spec), Position(rules, seed=1)
        assert bool(seasoned.pure_key) == (spec.bundled not in ("random", "bluffer"))
        for _ in range(30):
            if position.over or not seasoned.pure_key:
                break
            asked = position.view(), position.actions
            assert seasoned.choose(*asked) == load_bot(spec).choose(*asked)
            position.take(rng.choice(position.actions))


def test_every_bundled_bot_says_what_it_does():
    for bot in bundled_bots().values():
        assert bot.source.text.startswith('"""')


def assert_beats(rules, stronger, weaker, games, players=2):
    """Against a table of the weaker bot, from every seat."""
    seatings = [[weaker] * s + [stronger] + [weaker] * (players - 1 - s) for s in range(players)]
    won = sum(shares(simulate(rules, bots, games), seat) for seat, bots in enumerate(seatings))
    assert won.mean() - 1 > 4 * standard_error(won)


@pytest.mark.parametrize(
    ("name", "players", "best_holds"),
    [
        ("ship-deck", 2, (8, 9)),
        ("ship-deck", 4, (9, 10)),
        ("short-plank", 2, (7, 8)),
        ("crows-nest", 2, (7, 8, 9)),
        ("mutiny", 2, (11, 12)),
    ],
)
def test_playing_to_the_table_beats_a_fixed_hold(name, players, best_holds):
    for at in best_holds:
        assert_beats(rules_of(name), "chaser", f"hold:at={at}", 20_000, players)


@pytest.mark.parametrize(
    ("name", "stronger", "weaker", "games"),
    [
        ("ship-deck", "hold", "random", 1000),
        ("buccaneer-bones", "greedy", "random", 100),
        ("buccaneer-bones", "navigator", "greedy", 300),
        ("buccaneer-bones", "rollout:playouts=8", "random", 12),
        ("shut-the-box", "shut_the_box", "random", 200),
        *((name, name, "random", 100) for name in ("pig", "midnight", "threes")),
        *((name, name, "random", 30) for name in ("farkle", "yahtzee", "heckmeck")),
        *(
            (name, name.replace("-", "_"), "random", 100)
            for name in ("zombie-dice", "sushizock", "button-men")
        ),
    ],
)
def test_the_stronger_bot_wins(name, stronger, weaker, games):
    assert_beats(rules_of(name), stronger, weaker, games)


def test_alone_the_navigator_is_between_greedy_and_perfect_play():
    rules, perfect = rules_of("buccaneer-bones-solo"), 8.221095677
    greedy, navigator = (simulate(rules, [bot], 1500).results for bot in ("greedy", "navigator"))
    assert (
        perfect - 4 * standard_error(navigator) < navigator.mean() < perfect + 0.6 < greedy.mean()
    )
