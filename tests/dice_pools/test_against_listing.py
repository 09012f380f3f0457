"""Odds found die by die, held against listing every handful and playing it on the interpreter."""

from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from piratedsl import InputError, Position, load_rules, odds, solve
from piratedsl.dice_pools import distributions
from piratedsl.solver import limits

# A capital stands for a Number, a Truth or Dice, and X for a number that may use the die `x`.
LEAVES = {"N": ["1", "2", "3", "sum(a)", "max(b)"], "T": ["(2 in a)"], "D": "aab", "X": "xx2"}
FORMS = {
    "N": [
        *("sum(D)", "count(D)", "count(D, N)", "max(D)", "min(D)", "count(faces(D))", "top(D)"),
        *("(N + N)", "(N - N)", "(N * N)", "(N // N)", "max(N, N)", "(N if T else N)", "(D)[N]"),
        *("sum(X for each x in D)", "count(X > X for each x in D)", "max(X for each x in D)"),
        *("min(each x in D with X >= X)", "max(count(D, x) for each x in 1..4)"),
        *("sum(X for each x in 1..N % 4)", "sum(each x in D with highest X)"),
        "count(each x in subsets(D) with sum(x) > N)",
    ],
    "T": [
        *("(N < N)", "(N == N)", "(D == D)", "(D has [1, 2])", "(D has D)", "(N in D)"),
        *("(T and T)", "(not T)", "all(X > 1 for each x in D)"),
    ],
    "D": [
        *("highest(D, 2)", "lowest(D, 2)", "highest(D, N)", "lowest(D, 1)", "(D + D)", "(D - D)"),
        *("only(D, [1, 3])", "only(D, N)", "(D - only(D, 1))", "(D + [2])", "(D - [3])"),
        *("(D if T else D)", "highest(each x in D with X > 1, 2)"),
    ],
    "X": ["(X + X)", "(X * X)", "(X % 2)", "count(D, x)", "N", "(6 // (x - 1))", "(X if T else 0)"],
}
GAME = """\
players: 1
{dice}state:
  turn:
    a: {a}
    b: {b}
    n: 0
terms:
  asked: ({asked})
rules:
  throw: at turn start, roll a, roll b
  more: at turn start, {step}
{actions}ends: true
ranking: fewest turns
"""
PLAIN = {"dice": "", "a": "3 d 4", "b": "2 d 3"}
KINDS = {"dice": "dice:\n  odd: [-1, 2, 2, skull, star = 1]\n", "a": "2 odd + 1 d 3", "b": "2 d 3"}
STEPS = [
    *("n = N", "n = N", "if T then n = N else a = D", "move D from a to b", "roll all 1 in a"),
    *("if T then roll b", "for each i in 1..2, n += N"),
]
PAUSE = "actions:\n  one:\n    do: end turn\n  other:\n    do: end turn\n"


def filled(template, random, depth):
    def part(letter):
        forms = (FORMS if depth > 0 and random.random() < 0.8 else LEAVES)[letter]
        return filled(random.choice(forms), random, depth - 1)

    return "".join(part(letter) if letter in FORMS else letter for letter in template)


def listed(position):
    """The chance of each value of `asked` at the first decision, over every way to fall."""
    if not position.dice_to_roll:
        return {getattr(value := position.view().asked, "spelt", value): 1}
    found = Counter()
    for faces, chance in position.outcomes():
        following = position.copy()
        following.roll(faces)
        for value, share in listed(following).items():
            found[value] += Fraction(chance).limit_denominator(10_000) * share
    return found


def or_error(work):
    try:
        return work()
    except InputError as error:
        assert "too large" not in str(error)
        return "an error"


@pytest.mark.parametrize("seed", range(30))
def test_a_game_without_choices(seed, tmp_path, monkeypatch):
    random = Random(seed)
    if seed % 2:  # or so few dice would never be taken case by case
        monkeypatch.setattr(distributions, "_FEW_ROWS", 0)
    monkeypatch.setattr("piratedsl.analysis.odds.in_game.play_out", None)  # no graph
    parts = (KINDS if seed % 5 == 0 else PLAIN) | {
        "asked": filled(random.choice(["N + n", "N", "T"]), random, 3),
        "step": filled(random.choice(STEPS), random, 2),
    }
    (plain := tmp_path / "plain.yaml").write_text(GAME.format(**parts, actions=""))
    (paused := tmp_path / "paused.yaml").write_text(GAME.format(**parts, actions=PAUSE))
    rules = load_rules(paused)
    expected = or_error(lambda: listed(Position(rules, manual_dice=True, engine="interpreter")))
    assert or_error(lambda: odds(plain, "asked", exact=True).fractions) == expected


def test_two_throws_in_python():
    def chances(value):
        throws = Counter(
            value(sorted(t[:4]), sorted(t[4:])) for t in product(range(1, 5), repeat=6)
        )
        return {found: Fraction(ways, 4**6) for found, ways in throws.items()}

    questions = {
        "highest(a, 3) - lowest(b, 1)": lambda a, b: sum(a[1:]) - b[0],
        "lowest(highest(a + b, 5), 4)": lambda a, b: sum(sorted(a + b)[1:5]),
        "count(x > max(b) for each x in a)": lambda a, b: sum(x > b[1] for x in a),
        "[a, max(b)]": lambda a, b: (sum(a), b[1]),
    }
    for text, value in questions.items():
        assert odds(text, settings={"a": "4d4", "b": "2d4"}, exact=True).fractions == chances(value)


CHOICES = """\
players: 1
state:
  player:
    cup: 5 d 4
    points: 0
    bonus: 0
  turn:
    throws: 0
rules:
  throw: at turn start, roll cup, bonus = {bonus}
actions:
  again:
    when: throws < 1 and {allowed}
    do: throws += 1, roll cup
  stop:
    do: points += bonus + {score}, end turn
ends: round == 2
ranking: highest points
"""


@pytest.mark.parametrize(
    ("bonus", "allowed", "score"),
    [
        ("count(cup, 1)", "max(cup) > 2", "sum(highest(cup, 2))"),
        ("0", "cup has [1, 2]", "max(count(cup, x) for each x in cup)"),
    ],
)
def test_a_graph_with_alike_throws_merged(bonus, allowed, score, tmp_path, monkeypatch):
    (path := tmp_path / "game.yaml").write_text(
        CHOICES.format(bonus=bonus, allowed=allowed, score=score)
    )
    monkeypatch.setattr("piratedsl.solver.solution_cache.load", lambda *_: None)
    monkeypatch.setattr("piratedsl.solver.solution_cache.store", lambda *_: None)
    found = []
    for few in (0, 1000):
        monkeypatch.setattr(limits, "FEW_OUTCOMES", few)
        monkeypatch.setattr(limits, "MANY_OUTCOMES", few)
        rules = load_rules(path)
        followed = odds(rules, "points", whole_game=True)  # looks up each real throw
        found.append((odds(rules, "points", exact=True).fractions, solve(rules), followed.mean))
    (merged, small, small_mean), (plain, large, large_mean) = found
    assert merged == plain and small.states < large.states
    assert [*small.values, small_mean, large_mean] == pytest.approx([large.values[0]] * 3)


def test_a_bot_that_reads_the_dice_sees_every_throw(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FEW_OUTCOMES", 0)
    monkeypatch.setattr(limits, "MANY_OUTCOMES", 0)
    monkeypatch.setattr("piratedsl.solver.bot_supervision._in_worker", lambda work, *_: work(_[-1]))
    (path := tmp_path / "game.yaml").write_text(
        CHOICES.format(bonus=0, allowed="true", score="max(cup)")
    )
    found = odds(
        path, "throws + 0 * points", lambda view, actions: "again" if 2 in view.cup else "stop"
    )
    assert found.mean == pytest.approx(1 - 0.75**5)
