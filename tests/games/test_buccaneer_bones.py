"""Each rule and ruling of Buccaneer Bones, with scripted dice."""

import pytest

from piratedsl.errors import InputError
from tests.games.scripted import rules_of

PORT, SEA, ISLAND = range(3)


def throw(game, faces=""):
    """Rolls these faces, and on any other dice faces that match nothing."""
    spare = [face for face in "654321" if face not in faces]
    return game.play(faces + "".join(spare[: game.dice_to_roll - len(faces)]))


def turns(game, *throws):
    """Whole turns, in which the dice are accepted and the mate stays at home."""
    for faces in throws:
        throw(game, faces).play("sail")
        if "pass" in game.legal:
            game.play("pass")
    return game


def ships_out(game, seat=0):
    return {lane: place for lane, place in game.each("ships")[seat].items() if place != PORT}


def one_treasure_behind(start, players=2, rules="buccaneer-bones"):
    """Seat 0 is to play, and only seat 1 has a treasure."""
    return turns(start(rules, players), *["", "333", *[""] * (players - 2)] * 2)


def with_a_thief(start):
    """Seat 0 is to play, with its mate on the treasure of seat 1."""
    return turns(throw(one_treasure_behind(start)).play("sail thief:1"), "")


def test_the_start(start):
    game = start("buccaneer-bones", 4)
    assert game.each("ships") == [dict.fromkeys(range(1, 7), PORT)] * 4
    assert (game.each("treasure"), game.dice_to_roll) == ([0] * 4, 4)
    view = game.view
    assert (view.dice, view.rerolls, view.treasures, view.wrap) == (4, 1, 3, False)


@pytest.mark.parametrize("players", [1, 5])
def test_it_is_for_two_to_four(players):
    with pytest.raises(InputError, match="2 to 4 players"):
        rules_of("buccaneer-bones").tables(players)


def test_any_of_the_dice_may_be_rerolled_once(start):
    game = start("buccaneer-bones").play("1123")
    assert game.offered("reroll") == {*"1 2 3 11 12 13 23 112 113 123 1123".split()}  # noqa: SIM905
    game.play("reroll:23 15")
    assert (ships_out(game), game.view.seat) == ({1: ISLAND}, 1)


@pytest.mark.parametrize(
    ("throws", "ships", "treasure"),
    [
        (["33"], {3: SEA}, 0),
        (["33", "33"], {3: ISLAND}, 0),
        (["333", "33"], {3: ISLAND}, 0),
        (["333"], {3: ISLAND}, 0),
        (["33", "333"], {3: ISLAND}, 0),
        (["333", "333"], {}, 1),
        (["3344"], {3: SEA, 4: SEA}, 0),
        (["3333"], {3: ISLAND}, 0),
        (["333", "3333"], {}, 1),
        (["111", "666", "333333"], {1: ISLAND, 6: ISLAND, 3: ISLAND}, 0),
    ],
)
def test_how_ships_move(start, throws, ships, treasure):
    game = turns(start("buccaneer-bones-solo"), *throws)
    assert (ships_out(game), game.view.treasure) == (ships, treasure)


@pytest.mark.parametrize(
    ("islands", "dice", "adjusts", "rerolls"),
    [
        *[(lane, 5, 0, 1) for lane in "16"],
        *[(lane, 4, 1, 1) for lane in "25"],
        *[(lane, 4, 0, 2) for lane in "34"],
        ("123456", 6, 2, 3),
    ],
)
def test_island_powers_add_up(start, islands, dice, adjusts, rerolls):
    game = turns(start("buccaneer-bones-solo"), *(lane * 3 for lane in islands))
    view = game.view
    assert (game.dice_to_roll, view.adjusts_left, view.rerolls_left) == (dice, adjusts, rerolls)


def test_a_ship_at_sea_or_of_another_player_gives_no_power(start):
    assert turns(start("buccaneer-bones"), "11", "666").dice_to_roll == 4


def test_powers_are_fixed_when_the_turn_starts(start):
    game = turns(start("buccaneer-bones-solo"), "111")
    assert game.play("22234").offered("adjust") == set()
    assert turns(game.play("sail"), "111").dice_to_roll == 4


def test_a_second_reroll_may_take_other_dice(start):
    game = turns(start("buccaneer-bones-solo"), "333").play("1245 reroll:12 46 reroll:56 41")
    assert ships_out(game) == {3: ISLAND, 4: ISLAND}


def test_adjustments_are_optional_and_end_the_rerolls(start):
    game = turns(start("buccaneer-bones-solo"), "222", "555").play("1346")
    assert "sail" in game.legal
    game.play("adjust:3,1")
    assert (game.view.cup, game.offered("reroll")) == ((1, 4, 4, 6), set())
    assert "sail" in game.legal


@pytest.mark.parametrize("adjustments", ["adjust:1,1 adjust:2,1", "adjust:4,-1 adjust:6,-1"])
def test_adjustments_fall_on_the_same_die_or_on_two(start, adjustments):
    game = turns(start("buccaneer-bones-solo"), "222", "555").play(f"1346 {adjustments}")
    assert ships_out(game)[3] == SEA


def test_six_wraps_to_one_only_if_asked(start):
    plain = turns(start("buccaneer-bones-solo"), "222").play("1166")
    assert plain.offered("adjust") == {"1,1", "6,-1"}
    for adjustment, lane in (("adjust:6,1", 1), ("adjust:1,-1", 6)):
        game = turns(start("buccaneer-bones-solo", wrap=True), "222").play(f"1166 {adjustment}")
        assert ships_out(game) == {2: ISLAND, lane: ISLAND}


def test_the_mate_is_placed_only_after_a_turn_that_did_nothing(start):
    game = start("buccaneer-bones-solo")
    assert throw(game, "333").play("sail").legal == set()
    assert "pass" in throw(game, "33").play("sail").legal
    assert throw(game.play("pass"), "333").play("sail").legal == set()


def test_a_scout_goes_to_an_island_without_the_players_ship(start):
    game = throw(turns(start("buccaneer-bones-solo"), "333", "44")).play("sail")
    assert game.offered("scout") == {"1", "2", "4", "5", "6"}


def test_a_scout_gives_its_power_for_one_turn_and_no_treasure(start):
    game = start("buccaneer-bones-solo").play("1234 sail scout:3")
    assert game.view.rerolls_left == 2
    turns(game, "333")
    assert (ships_out(game), game.view.treasure, game.view.rerolls_left) == ({3: ISLAND}, 0, 2)


def test_the_mate_comes_home_in_time_to_be_placed_again(start):
    game = start("buccaneer-bones-solo").play(
        "1234 sail scout:1 12345 sail scout:1 12345 sail pass"
    )
    assert game.dice_to_roll == 4


def test_a_thief_goes_only_to_a_player_with_more_treasure(start):
    game = throw(one_treasure_behind(start, 3)).play("sail")
    assert game.offered("thief") == {"1"}
    assert throw(game.play("pass")).play("sail").offered("thief") == set()


def test_three_alike_may_steal_and_that_ship_stays(start):
    game = with_a_thief(start).play("4441 steal:4")
    assert (game.each("treasure"), ships_out(game)) == ([1, 0], {})
    assert (game.legal, game.view.seat) == (set(), 1)


def test_stealing_is_a_choice_that_needs_three_alike(start):
    assert with_a_thief(start).play("4411").offered("steal") == set()
    game = with_a_thief(start).play("4441 sail")
    assert (game.each("treasure"), ships_out(game)) == ([0, 1], {4: ISLAND})


def test_a_thief_has_one_turn_to_steal(start):
    assert turns(with_a_thief(start), "11", "").play("4441").offered("steal") == set()


def test_the_thief_picks_which_three_alike_and_the_other_ship_moves(start):
    game = throw(turns(one_treasure_behind(start), "111", "", "666", "")).play("sail thief:1")
    assert turns(game, "").play("333444").offered("steal") == {"3", "4"}
    assert ships_out(game.play("steal:3")) == {1: ISLAND, 6: ISLAND, 4: ISLAND}


def test_a_thief_may_steal_after_an_adjustment(start):
    game = throw(turns(one_treasure_behind(start), "222", "")).play("sail thief:1")
    assert turns(game, "").play("4451 adjust:5,-1 steal:4").each("treasure") == [1, 0]


def two_thieves(start):
    """Seat 1 is to play, with the mates of seats 2 and 0 on its one treasure."""
    game = throw(turns(one_treasure_behind(start, 3), "", "")).play("sail thief:1")
    return throw(game).play("sail thief:1")


def test_the_victim_must_still_hold_a_treasure(start):
    game = turns(two_thieves(start), "").play("4441 steal:4 4441")
    assert (game.each("treasure"), game.offered("steal")) == ([0, 0, 1], set())


def test_a_defender_sends_one_thief_home_at_once(start):
    game = throw(two_thieves(start)).play("sail")
    assert game.offered("defend") == {"0", "2"}
    assert game.play("defend:2 4441").offered("steal") == set()
    assert game.play("sail 4441").offered("steal") == {"4"}


def test_there_is_nothing_to_defend_without_a_thief(start):
    assert throw(turns(one_treasure_behind(start), "")).play("sail").offered("defend") == set()


def test_the_round_of_the_third_treasure_is_played_out(start):
    game = turns(start("buccaneer-bones"), *["333", ""] * 5, "333")
    assert (game.over, game.view.seat) == (False, 1)
    assert (turns(game, "").results, game.places) == ((3, 0), (0, 1))


def test_the_round_is_the_last_even_if_the_third_treasure_is_stolen(start):
    game = throw(turns(start("buccaneer-bones"), *["333", ""] * 4, "333")).play("sail thief:0")
    assert turns(game, "333").play("4441 steal:4").results == (2, 1)


@pytest.mark.parametrize(
    ("first", "second", "places"),
    [("44", "444", (1, 0)), ("4455", "444", (0, 0)), ("44", "", (0, 1))],
)
def test_equal_treasure_goes_by_distance_and_is_then_shared(start, first, second, places):
    game = turns(start("buccaneer-bones"), first, second, *["333"] * 12)
    assert (game.results, game.places) == ((3, 3), places)


def test_a_fourth_treasure_beats_any_distance(start):
    game = turns(start("buccaneer-bones"), "111", "444", "666", "555", *["333"] * 10)
    turns(game, "111666", "333")
    assert (game.results, game.places) == ((4, 3), (0, 1))


def test_solo_counts_turns_and_has_no_thief_or_defender(start):
    rules = rules_of("buccaneer-bones-solo")
    assert (rules.players, rules.tables()[0].lower_is_better) == (range(1, 2), True)
    assert not rules.names & {"steal", "thief", "defend"}
    assert turns(start("buccaneer-bones-solo"), "", *["333"] * 6).results == (7,)


def test_in_a_safe_harbour_only_the_third_treasure_is_safe(start):
    game = throw(turns(start("safe-harbour"), *["333", ""] * 4, "333")).play("sail thief:0")
    assert turns(game, "333").play("4441").offered("steal") == set()
    game = throw(turns(start("safe-harbour"), *["333", ""] * 3, "333")).play("sail thief:0")
    assert turns(game, "").play("4441").offered("steal") == {"4"}


def test_a_free_scout_doubles_the_power_of_its_own_ships_island(start):
    game = throw(turns(start("free-scout"), "111", "")).play("sail scout:1")
    assert turns(game, "").dice_to_roll == 6


def test_an_optional_move_may_be_left_for_another_or_for_the_mate(start):
    game = start("optional-moves").play("1144 hold_back:1 sail")
    assert ships_out(game) == {4: SEA}
    assert "pass" in game.play("2256 hold_back:2").legal


def test_a_thief_in_irons_misses_one_turn(start):
    game = throw(one_treasure_behind(start, rules="thief-in-irons")).play("sail thief:1")
    game = throw(throw(game).play("sail defend:0")).play("sail")
    assert game.offered("thief") == set()
    assert throw(turns(game.play("pass"), "")).play("sail").offered("thief") == {"1"}


def test_a_head_start_is_for_the_first_turn_alone(start):
    game = throw(start("head-start", opening_rerolls=2), "11")
    assert game.view.rerolls_left == 3
    assert [throw(game.play("sail"), "11").view.rerolls_left for _ in range(2)] == [1, 1]
