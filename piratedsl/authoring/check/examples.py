"""The `examples` of a rule file: these dice and choices give this result."""

import re
from collections.abc import Iterator

from attrs import evolve

from piratedsl.authoring.check.scripted_game import ScriptedGame
from piratedsl.diagnostics import GameError, Problem, Problems, RuleError, Snippet, Span, error
from piratedsl.engine.actions import IllegalAnswer
from piratedsl.engine.state import Stop
from piratedsl.ir.game import Game
from piratedsl.language.document import NAME, Piece, entries, known_values, scalar
from piratedsl.language.files import RuleFile
from piratedsl.language.rules import Rules
from piratedsl.language.yaml_tree import ListNode, MappingNode, Node
from piratedsl.records.action_text import (
    action_spelt,
    faces_spelt,
    listed,
    matching,
    spelt,
    words_of,
)
from piratedsl.records.reading import lines_of
from piratedsl.records.record import Rolled
from piratedsl.records.replay import awaited, can_roll
from piratedsl.text import suggestion

KEYS = ("players", "set", "play")
MOST_EXAMPLES = 100
_ROLL = re.compile(r"(roll|draw)[ (\[]+([\w:, -]+)[\])]*", re.I)
_EXPECT = re.compile(r"expect\b\s*(?:seat\s+([0-9]{1,9})\s*:\s*)?(.*)", re.I)
_CAN = re.compile(r"(can|cannot)\s+(?!(?:and|or|if|in|not|has)\b)(\w.*)")
_PLACES = re.compile(r"places((?:[ ,]+[0-9]{1,9})+)")


def run_examples(rules: Rules) -> tuple[int, list[Problem]]:
    """How many examples the file itself holds, and how they fail. Settings do not apply."""
    node, problems = rules.file.document.examples, list[Problem]()
    try:
        examples = entries(node, "'examples'") if node else ()
        if len(examples) > MOST_EXAMPLES:
            message = f"a file may hold {MOST_EXAMPLES} examples"
            raise error(examples[MOST_EXAMPLES][0], message, "Join some, or drop them.")
    except RuleError as failure:
        return 0, list(failure.problems)
    for name, example in examples:
        try:
            _run(rules, name, example)
        except RuleError as failure:
            prefix = f"in example '{name.text}': "
            problems += (evolve(p, message=prefix + p.message) for p in failure.problems)
            if isinstance(failure, GameError) and failure.endless:
                break
    return len(examples), problems


def _run(rules: Rules, name: Snippet, node: Node) -> None:
    is_mapping = isinstance(node, MappingNode)
    found = known_values(node, KEYS, "an example") if is_mapping else {"play": node}
    script = found.get("play")
    lines = list(_lines(script)) if script else []
    if not any(_EXPECT.match(line.text) for line in lines):
        hint = "Write '|' after the colon, and under it lines such as 'roll 6 5 4', 'stand' "
        raise error(name, "it expects nothing", hint + "and 'expect score == 8'.")
    pieces = (*_settings(rules, found.get("set")), *_questions(lines))
    document = evolve(rules.file.document, pieces=pieces)
    variant = Rules(RuleFile(document, (rules.file,)), {}, {}, Problems())
    scripted = ScriptedGame(_table(variant, found.get("players")))
    for line in lines:
        if expectation := _EXPECT.fullmatch(line.text):
            _expect(line, expectation, scripted)
        else:
            _perform(line, scripted)


def _expect(line: Span, parts: re.Match[str], scripted: ScriptedGame) -> None:
    claim, seats = parts[2], scripted.narrator.game.seats
    seat = int(parts[1]) if parts[1] else scripted.point.seat
    if seat >= seats:
        hint = f"Seats run from 0 to {seats - 1}."
        raise error(line, f"there is no seat {seat}", hint)
    if can := _CAN.fullmatch(claim):
        truth = _can(can[2], line, scripted, can[1] == "can")
    elif claim == "game over" or _PLACES.fullmatch(claim):
        truth = _ending(claim, scripted)
    else:
        truth = _claim(line, claim, seat, scripted)
    if truth:
        raise error(_tail(line, parts.start(2)), "this is not so", truth)


def _can(move: str, line: Span, scripted: ScriptedGame, wanted: bool) -> str:
    """Like the other tests of a claim, gives what is true instead, or else nothing."""
    words, point = words_of(move), scripted.point
    known = {kind.name for kind in scripted.narrator.game.actions.values()}
    if words[0] not in known:
        raise error(line, f"unknown action '{words[0]}'", suggestion(words[0], sorted(known)))
    legal = matching(words, point.legal) or [a for a in point.legal if [a.name] == words]
    return "" if bool(legal) == wanted else f"Legal here: {listed(point.legal) or 'nothing'}."


def _claim(line: Span, claim: str, seat: int, scripted: ScriptedGame) -> str:
    view = scripted.view(seat)
    answer = getattr(view, _question_name(line))
    if not isinstance(answer, bool):
        return "An expectation is true or false, as in 'expect score == 8'."
    if answer:
        return ""
    names = dict.fromkeys(NAME.findall(claim))
    facts = ", ".join(filter(None, (scripted.fact(name, seat) for name in names)))
    truth = f"Here, for seat {seat}, {facts or 'it is false'}."
    if len(scripted.point.legal) == 1:
        forced = spelt(scripted.point.legal[0])
        truth += f"\nThis is before the forced '{forced}'. To look after it, write it above."
    return truth


def _lines(script: Node) -> Iterator[Span]:
    """A script is a block of text or a list."""
    for part in script.items if isinstance(script, ListNode) else (script,):
        yield from lines_of(scalar(part, "a step of an example"))


def _perform(line: Span, scripted: ScriptedGame) -> None:
    narrator, stop = scripted.narrator, scripted.stop
    if scripted.pass_forced(words_of(line.text)):
        return
    if stop == Stop.ROLL and (roll := _ROLL.fullmatch(line.text)):
        if _rolled(words_of(roll[2]), roll[1].casefold() == "draw", scripted):
            return
        stop = scripted.stop
    elif stop == Stop.DECISION:
        try:
            scripted.choose(action_spelt(line.text, narrator.engine.actions(narrator.state)))
        except IllegalAnswer as why:
            message = f"{awaited(stop, narrator)}, and this is not a legal action"
            raise error(line, message, str(why)) from None
        return
    hint = "Just before: " + "; ".join(step.text for step in narrator.steps[-3:])
    raise error(line, f"this does not fit: here {awaited(stop, narrator)}", hint)


def _rolled(words: list[str], is_draw: bool, scripted: ScriptedGame) -> bool:
    """Whether the faces fit. One line may give several draws in a row, as a shuffle makes."""
    narrator = scripted.narrator
    while words and scripted.stop == Stop.ROLL:
        count = narrator.engine.waiting_roll(narrator.state).count if is_draw else len(words)
        if not can_roll(rolled := Rolled(faces_spelt(words[:count]), is_draw=is_draw), narrator):
            break
        scripted.roll(rolled.faces)
        words = words[count:]
    return not words


def _ending(claim: str, scripted: ScriptedGame) -> str:
    narrator = scripted.narrator
    if scripted.stop != Stop.OVER:
        return f"The game goes on: {awaited(scripted.stop, narrator)}."
    places = [str(place + 1) for place in narrator.engine.places(narrator.state)]
    is_so = claim == "game over" or words_of(claim)[1:] == places
    return "" if is_so else f"The places are {' '.join(places)}."


def _tail(line: Span, skipped: int) -> Span:
    return Span(line.snippet, line.start + skipped, line.end)


def _question_name(line: Span) -> str:
    return f"expectation_{line.place.start}"


def _questions(lines: list[Span]) -> Iterator[Piece]:
    """Each expectation becomes a term, so that it is checked like the rest of the file."""
    for line in lines:
        parts = _EXPECT.fullmatch(line.text)
        if parts and not parts[2]:
            raise error(line, "expect what?", "Say what is true here, as in 'expect score == 8'.")
        if parts and not (
            parts[2] == "game over" or _CAN.fullmatch(parts[2]) or _PLACES.fullmatch(parts[2])
        ):
            name, claim = _question_name(line), _tail(line, parts.start(2))
            place = claim.place
            yield Piece("terms", name, Snippet(name, place), Snippet(claim.text, place))


def _settings(rules: Rules, node: Node | None) -> Iterator[Piece]:
    params = rules.merged.section("params")
    for key, value in entries(node, "'set'") if node else ():
        if key.text not in params:
            raise error(key, f"unknown parameter '{key.text}'", suggestion(key.text, params))
        yield Piece("params", key.text, key, value)


def _table(rules: Rules, players: Node | None) -> Game:
    if players is None:
        return rules.tables()[0]
    count = scalar(players, "'players'").text
    if count not in map(str, rules.players):
        hint = f"Write a number from {rules.players[0]} to {rules.players[-1]}."
        raise error(players.place, f"'players' cannot be '{count}'", hint)
    return rules.tables(int(count))[0]
