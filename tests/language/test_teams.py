"""Teams in the language: who wins, and the names for partners and opponents."""

from random import Random

import pytest

from piratedsl import Position, load_rules
from piratedsl.engine.factory import make_engine
from piratedsl.engine.seats import Seat

GAME = """\
players: {players}
teams: {teams}
state:
  player:
    gold: ({gold}[seat + 1])
actions:
  stay:
    do: end turn
  go:
    do: end turn
ranking: {ranking}
"""


def game(teams="2", gold=(5, 4, 1, 3), ranking="highest gold"):
    return GAME.format(players=len(gold), teams=teams, gold=list(gold), ranking=ranking)


@pytest.mark.parametrize(
    ("text", "places", "results", "shares"),
    [
        (game(), (1, 0, 1, 0), (6, 7, 6, 7), (0, 1, 0, 1)),
        (game("[[0, 1], [3, 2]]"), (0, 0, 1, 1), (9, 9, 4, 4), (1, 1, 0, 0)),
        (game(gold=(5, 4, 1, 2)), (0, 0, 0, 0), (6, 6, 6, 6), (0.5, 0.5, 0.5, 0.5)),
        (game("3", (1, 9, 2, 1, 1, 2)), (2, 0, 1) * 2, (2, 10, 4) * 2, (0, 1, 0) * 2),
        (game("[[0], [1, 2]]", (5, 4, 1)), (0, 0, 0), (5, 5, 5), (0.5, 0.5, 0.5)),
        (game(ranking="highest max(team.gold)"), (0, 1, 0, 1), (5, 4, 5, 4), (1, 0, 1, 0)),
        (game(ranking="highest sum(team.gold)"), (1, 0, 1, 0), (6, 7, 6, 7), (0, 1, 0, 1)),
        (game(ranking="highest partner.gold > 2"), (1, 0, 1, 0), (1, 2, 1, 2), (0, 1, 0, 1)),
        (game(gold=(5, 4)), (0, 1), (5, 4), (1, 0)),
    ],
)
def test_partners_win_together(write, text, places, results, shares):
    position = Position(write(text), engine="interpreter")
    while not position.over:
        position.take("stay")
    assert (position.places, position.results, position.shares) == (places, results, shares)
    assert Position(write(text), engine="interpreter").playouts(2) == shares


def test_a_solo_game_has_no_teams(write):
    assert Position(write(game("[[0], [1]]", (5,))), engine="interpreter").teams == ((0,),)


def test_a_fault_loses_the_game_for_the_whole_team(write, engine):
    (table,) = load_rules(write(game("3", (1, 9, 2, 1, 1, 2)))).tables()
    sound, broken = Seat(lambda view, actions: "stay", Random()), Seat(lambda *_: 1 / 0, Random())
    played = make_engine(table, engine).play([sound, broken, *[sound] * 4], (0, 0), range(1))
    assert played.places.tolist() == [[1, -1, 0, 1, 2, 0]]


def test_the_names_for_partners_and_opponents(write):
    terms = """\
terms:
  ours: sum(team.gold)
  theirs: (opponents.gold)
  mates: partners
  across: partner.gold
  best: max(sum(player.team.gold) for each player)
  all_gold: sum((everyone + [nobody]).gold)
"""
    view = Position(write(game("[[0, 3], [1, 2]]") + terms), engine="interpreter").view(1)
    assert (view.ours, view.theirs, view.mates, view.across) == (5, (5, 3), (2,), 1)
    assert (view.best, view.all_gold) == (8, 13)
    assert [[each.seat for each in views] for views in (view.team, view.opponents)] == [
        [1, 2],
        [3, 0],
    ]
    assert (view.partner.gold, view.others[1].partner.seat) == (1, 0)


def test_without_teams_everyone_is_an_opponent():
    view = Position("ship-deck", 3, engine="interpreter").view(0)
    assert (view.team, view.partners, view.opponents) == ((view,), (), view.others)


def test_a_file_keeps_its_own_names(write):
    text = """
    players: 2
    words:
      teams: [red, blue]
    state:
      player:
        team: teams[seat + 1]
        partner: next(me)
    terms:
      partners: 7
      opponents(n): n + count(each partners in 1..3 with partners > 1)
    actions:
      stay:
      go:
    """
    view = Position(write(text), engine="interpreter").view(1)
    assert (view.team, view.partner, view.partners, view.opponents(1)) == ("blue", 0, 7, 3)


def test_the_number_of_teams_can_be_a_parameter(write):
    path = write(game("crews", (1,) * 6) + "params:\n  crews: 2\n")
    position = Position(load_rules(path, {"crews": 3}), engine="interpreter")
    assert position.teams == ((0, 3), (1, 4), (2, 5))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (game("1"), "game.yaml:2:8: there must be at least two teams"),
        (game("-1"), "there must be at least two teams"),
        (game("[[0, 1, 2, 3]]"), "there must be at least two teams"),
        (game("[[1, 3], [2, 4]]"), "2:21: there is no seat 4 at a table of 4"),
        (game("[[0, 1], [1, 2, 3]]"), "seat 1 is listed twice"),
        (game("[[0, 1], [3]]"), "seat 2 is in no team at a table of 4"),
        (game("[0, 1, 0, 1]"), "a team is a list of seats"),
        (game("\n  red: [0, 2]\n  blue: [1, 3]"), "teams have no names"),
        (game("3", ranking="highest partner.gold"), "not every player has one partner"),
        (game(ranking="highest team.gold"), "Use sum(...)"),
        (game(ranking="highest count(oponents)"), "Did you mean 'opponents'?"),
        (
            game(ranking="highest count(each player with player in team)"),
            "'player.team' or 'me.team'",
        ),
        (game() + "ends: sum(team.gold) > 9\n", "whose 'team' is meant?"),
    ],
)
def test_mistakes(refusal, text, message):
    assert message in refusal(text)
