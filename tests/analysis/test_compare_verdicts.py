"""What `compare` concludes, on small games that were made to mislead it."""

import json

import pytest

from piratedsl import compare, load_rules, replay

DARE = """
name: Dare
language: 2
players: 2..4
params:
  rounds: 2
  rerolls: 2
state:
  player:
    total: 0
  turn:
    die: 1 d 6
    left: rerolls
rules:
  throw: at turn start, roll die
actions:
  keep:
    do: total += sum(die), end turn
  again:
    when: left > 0
    do: left -= 1, roll die
ends: round == rounds
ranking: highest total
"""
CHANGES = {
    "trap": "actions:\n  sulk:\n    do: total -= 1, end turn\n",
    "twin": "actions:\n  keep_too:\n    do: total += sum(die), end turn\n",
    "pairs": "players: 4\nteams: 2\nparams:\n  rounds: 1\n",
    "luck": "params:\n  rerolls: 0\n",
    "idle": """
rules:
  pity: at turn end, if total < 0 then left = 0
  miracle: at turn end, if total > 12 then left = 0
actions:
  sulk:
    do: total -= 1, end turn
  fly:
    when: total > 12
""",
    "duel": """
actions:
  keep:
    do: end turn
  again:
    do: roll die, total = 1 if sum(die) > 4 else -1, end game
ends: false
""",
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    texts = {name: f"name: {name}\nextends: dare\n{text}" for name, text in CHANGES.items()}
    for name, text in (texts | {"dare": DARE}).items():
        (folder / f"{name}.yaml").write_text(text)
    return {path.stem: path for path in folder.iterdir()}


def run(*rules, **keywords):
    return compare(rules, **{"games": 800, "seed": 1, "jobs": 1} | keywords)


@pytest.mark.parametrize("simulate", [False, True])
def test_a_trap_adds_no_depth_and_is_named(files, simulate):
    found = run(files["dare"], files["trap"], simulate=simulate, effort=0.01)
    plain, trap = (variant.figures for variant in found.variants)
    assert trap["skill"].value > plain["skill"].value + 0.05
    assert plain["depth"].low > 0
    for key in ("depth", "close_decisions"):
        error = {"rel": 0.2, "abs": 0.1} if simulate else {"rel": 1e-6}  # each has its own model
        assert trap[key].value == pytest.approx(plain[key].value, **error)
    assert [variant.never_worth_taking for variant in found.variants] == [[], ["sulk"]]
    assert "The action 'sulk' is never worth taking under this play in trap." in found.summary
    assert "Skill counts" not in str(found)


def test_depth_comes_from_choices_that_differ(files):
    found = run(files["dare"], files["twin"], files["luck"], games=3000)
    plain, twin, luck = (variant.figures for variant in found.variants)
    for key in ("depth", "close_decisions"):
        assert twin[key].value == pytest.approx(plain[key].value)
        assert luck[key].value == pytest.approx(0, abs=1e-6)
        assert plain[key].low > luck[key].high
    assert any(s.startswith("Skill counts most in") and "least in luck" in s for s in found.summary)


def test_what_cannot_happen_is_told_from_what_did_not(files):
    summary = run(files["idle"], games=100).summary
    assert "The rule 'miracle' cannot fire." in summary
    assert "The action 'fly' cannot be taken." in summary
    assert "The rule 'pity' never fired under this play." in summary


def test_two_strengths_that_disagree_on_the_seats(files):
    found = run(load_rules(files["dare"], {"rounds": 1, "rerolls": 6}), games=8000)
    (variant,) = found.variants
    strong, weaker = variant.figures["seat_0"], variant.weaker.figures["seat_0"]
    assert not weaker.low < strong.value < weaker.high
    assert "Two strengths of play disagree on the seats of Dare" in " ".join(found.summary)


def test_partners_are_one_side(files):
    solved, played = (run(files["pairs"], bot=bot) for bot in (None, "perfect"))
    exact, figures = solved.variants[0].figures, played.variants[0].figures
    assert exact["seat_0"].value == pytest.approx(1 - exact["seat_3"].value)
    for key in ("seat_0", "seat_1", "skill", "shared_wins"):
        assert abs(figures[key].value - exact[key].value) < 2 * figures[key].margin
    assert 0 < exact["depth"].low < exact["depth"].high < 100
    assert "the team of seats 1 and 3 takes" in solved.summary[0]
    assert "against a fair 50.0%" in solved.summary[0]


def test_a_game_solved_by_turns_has_exact_outcomes_and_played_counts():
    rules = load_rules("short-plank", {"rounds": 4})
    (variant,) = run(rules, games=60, memory=0.002).variants
    result = variant.figures["seat_0"]
    assert (variant.played_by, result.exact, variant.figures["rolls"].exact) == ("perfect", 1, 0)
    assert result.value == pytest.approx(0.5013, abs=1e-4)
    assert variant.figures["turns"].value == 8
    assert variant.figures["close_decisions"].value > 0


def test_a_stand_off_comes_with_a_game_to_replay(files):
    found = run(files["duel"], games=30)
    (variant,) = found.variants
    assert variant.figures["stand_offs"].value == 1
    assert f"pirate-sim replay {variant.stand_off_record}" in " ".join(found.summary)
    assert "stand-off" in str(replay(variant.stand_off_record))


def test_too_few_games_are_told_from_no_difference(files):
    few = run(files["dare"], files["twin"], bot="random", games=100)
    needed = few.to_json()["games_needed"]
    assert "shared wins" in needed
    assert "shared wins" not in few.summary[-2]
    assert few.summary[-1].startswith("Too few games to tell")
    enough = run(files["dare"], files["dare"], bot="random", games=needed["shared wins"])
    assert "shared wins" not in enough.to_json()["games_needed"]
    assert any(s.startswith("Little or no") and "shared wins" in s for s in enough.summary)


def test_a_sweep_of_players_names_its_extremes(files, sim):
    flags = ("--set", "rounds=1", "--games", 400, "--seed", 1, "--jobs", 1, "--format", "json")
    data = json.loads(sim("compare", files["dare"], "--sweep", "players=2..4", *flags).stdout)
    variants = {variant["name"]: variant for variant in data["variants"]}
    assert [variant["players"] for variant in variants.values()] == [2, 3, 4]
    assert data["shortest"] == "players=2"

    def edge(name):
        figures, seats = variants[name]["figures"], variants[name]["seats"]
        return max(figures[f"seat_{seat}"]["value"] for seat in range(seats)) - 1 / seats

    assert data["fairest"] == min(variants, key=edge)
    assert data["deepest"] == max(variants, key=lambda n: variants[n]["figures"]["depth"]["value"])


def test_a_comparison_fills_in_and_can_be_stopped(files):
    seen = []

    def watch(so_far):
        seen.append([variant.games for variant in so_far.variants])
        return min(seen[-1]) > min(seen[0])

    found = run(files["dare"], files["luck"], games=10**6, bot="random", on_update=watch)
    assert [variant.games for variant in found.variants] == seen[-1]
    assert 0 < min(seen[0]) < min(seen[-1]) < 10**6
    assert "It was stopped early." in found.notes


def test_a_time_budget_ends_play_with_every_figure(files):
    found = run(files["dare"], games=None, seconds=0.01)
    assert {"seat_0", "depth", "close_decisions", "comebacks"} <= found.variants[0].figures.keys()
    assert "The clock ended play at 0.01 s" in found.notes[-1]
