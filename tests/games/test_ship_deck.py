"""Each rule and ruling of Ship Deck and its published variants, with scripted dice."""

import pytest

from piratedsl.bundled import rule_files
from piratedsl.errors import InputError
from tests.games.scripted import rules_of

HIGH, LOW, NOTHING = "65456 stand ", "65412 stand ", "11111 " * 5


def test_the_worked_turn(start):
    game = start("ship-deck").play("64422")
    assert (game.view.aboard, game.dice_to_roll) == ((6,), 4)
    game.play("6322")
    assert (game.view.aboard, game.dice_to_roll) == ((6,), 4)
    view = game.play("5435").view
    assert (view.qualified, view.cup, view.booty, view.rolls_left) == (True, (3, 5), 8, 2)
    assert game.legal == {"stand", "reroll"}
    assert game.play("stand").each("score") == [8, 0]


def test_the_parameters_have_their_published_values(start):
    view = start("ship-deck").view
    assert (view.dice, view.sides, view.rolls, view.need, view.in_order) == (5, 6, 5, (6, 5, 4), 1)
    assert (view.rounds, view.ante, view.purse) == (5, 1, 40)
    assert (view.starter, view.playoff) == ("rotate", False)


@pytest.mark.parametrize(
    ("roll", "aboard"),
    [("54321", ()), ("66666", (6,)), ("64444", (6,)), ("66551", (5, 6)), ("66554", (4, 5, 6))],
)
def test_one_die_of_each_needed_face_is_set_aside_in_order(start, roll, aboard):
    assert start("ship-deck").play(roll).view.aboard == aboard


def test_nobody_may_stand_until_everyone_is_aboard(start):
    game = start("ship-deck").play("65111")
    assert (game.legal, game.dice_to_roll) == (set(), 3)
    assert (game.view.qualified, game.view.booty) == (False, 0)


def test_a_reroll_takes_both_booty_dice_and_loses_the_old_sum(start):
    game = start("ship-deck").play("65466 reroll")
    assert game.dice_to_roll == 2
    assert game.play("12 stand").each("score") == [3, 0]


def test_the_booty_of_the_last_roll_stands(start):
    game = start("ship-deck").play("65466 reroll 11 reroll 11 reroll 11 reroll 23")
    assert (game.each("score"), game.view.seat) == ([5, 0], 1)


def test_five_rolls_without_a_crew_score_nothing(start):
    game = start("ship-deck").play("65333 333 333 333 666")
    assert (game.each("score"), game.view.seat) == ([0, 0], 1)


def test_the_score_to_beat_is_the_best_of_this_round(start):
    game = start("ship-deck", 3)
    assert game.view.to_beat == 0
    assert game.play(HIGH + LOW).view.to_beat == 11
    assert (game.play(LOW).view.to_beat, game.each("score")) == (0, [0, 0, 0])


@pytest.mark.parametrize(
    ("players", "gold", "tables"),
    [
        (2, 20, [(2, 0)]),
        (3, 13, [(3, 1)]),
        (4, 10, [(4, 0)]),
        (5, 8, [(3, 0), (2, 0)]),
        (6, 6, [(3, 2), (3, 2)]),
        (7, 5, [(4, 3), (3, 2)]),
        (8, 5, [(4, 0), (4, 0)]),
    ],
)
def test_the_gold_is_shared_out_and_everyone_antes(start, players, gold, tables):
    assert len(rules_of("ship-deck").tables(players)) == len(tables)
    for table, (seats, leftover) in enumerate(tables, 1):
        game = start("ship-deck", players, table=table)
        assert game.each("gold") == [gold - 1] * seats
        assert (game.view.pot, len(game.view.others)) == (leftover + seats, seats - 1)


@pytest.mark.parametrize("players", [1, 9])
def test_it_is_for_two_to_eight(players):
    with pytest.raises(InputError, match="2 to 8 players"):
        rules_of("ship-deck").tables(players)


def test_the_single_highest_score_takes_the_pot(start):
    game = start("ship-deck", 3).play(LOW + HIGH + LOW)
    assert (game.each("gold"), game.view.pot) == ([11, 15, 11], 3)


@pytest.mark.parametrize("tie", [HIGH + HIGH + LOW, NOTHING * 3])
def test_a_tied_pot_stays_for_the_next_round(start, tie):
    game = start("ship-deck", 3).play(tie)
    assert (game.each("gold"), game.view.pot) == ([11, 11, 11], 7)


@pytest.mark.parametrize(
    ("starter", "after_a_win", "after_a_tie"), [("rotate", 1, 2), ("winner", 2, 2), ("fixed", 0, 0)]
)
def test_who_starts(start, starter, after_a_win, after_a_tie):
    game = start("ship-deck", 3, starter=starter)
    assert game.view.seat == 0
    assert game.play(LOW + LOW + HIGH).view.seat == after_a_win
    assert game.play(LOW * 3).view.seat == after_a_tie


def test_turns_go_in_seat_order_from_the_starter(start):
    game = start("ship-deck", 3)
    assert [game.play(LOW).view.seat for _ in range(6)] == [1, 2, 1, 2, 0, 2]


def test_after_five_rounds_the_most_gold_wins(start):
    game = start("ship-deck").play((HIGH + LOW) * 4)
    assert not game.over
    game.play(HIGH + LOW)
    assert (game.results, game.places) == ((21, 19), (0, 1))


def test_a_last_tied_pot_goes_to_nobody_and_equal_gold_shares_a_place(start):
    game = start("ship-deck").play(LOW * 10)
    assert (game.results, game.shares, game.view.pot) == ((15, 15), (0.5, 0.5), 10)


def test_a_playoff_has_no_ante_and_lasts_until_the_pot_is_taken(start):
    game = start("ship-deck", playoff=True).play(LOW * 12)
    assert (game.view.round, game.each("gold"), game.view.pot) == (7, [15, 15], 10)
    assert game.play(LOW + HIGH).results == (15, 25)


def test_there_is_no_playoff_for_an_empty_pot(start):
    assert start("ship-deck", playoff=True).play(LOW * 8 + HIGH + LOW).over


def test_a_player_short_of_the_ante_pays_what_is_left_and_still_plays(start):
    game = start("ship-deck", ante=15).play(HIGH + LOW)
    assert (game.each("gold"), game.view.pot, game.view.seat) == ([20, 0], 20, 1)
    assert game.play(HIGH + LOW).each("gold") == [5, 5]


def test_short_plank_has_three_rolls(start):
    game = start("short-plank").play("54111 11111")
    assert (game.view.seat, game.view.aboard) == (0, ())
    assert game.play("11111").view.seat == 1


def test_crows_nest_takes_the_faces_in_any_order_within_three_rolls(start):
    game = start("crows-nest").play("44111")
    assert game.view.aboard == (4,)
    assert game.play("5411 632").each("score") == [5, 0]


def test_mutiny_needs_the_ship_before_the_crew_and_rerolls_three_dice(start):
    game = start("mutiny").play("44555")
    assert game.view.aboard == ()
    assert game.play("64555").view.booty == 15
    assert game.play("reroll 123").each("score") == [6, 0]


@pytest.mark.parametrize("name", ["short-plank", "crows-nest", "mutiny", "buccaneer-bones-solo"])
def test_a_variant_is_under_ten_lines(name):
    assert len(rule_files()[name].read_text().splitlines()) < 10
