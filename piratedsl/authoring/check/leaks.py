"""Warns of secrets that get out with no `reveal`: through a rule, a term or the narration.

A legal action that gives one away is an error in play, which the playtest finds.
"""

from collections.abc import Iterator

from piratedsl.authoring.check.twin_games import Leak, leaks_in_play
from piratedsl.authoring.check.undefined_terms import is_used_by_the_rules, random_decisions
from piratedsl.diagnostics import GameError, Problem, problem
from piratedsl.engine.factory import make_engine
from piratedsl.engine.interpreter import Reader
from piratedsl.ir.game import Game
from piratedsl.ir.secrets import HiddenError
from piratedsl.language.document import NAME, Piece
from piratedsl.language.rules import Rules

_STEPS = 1_000
_ON_PURPOSE = "If the table is meant to learn it, put it in secret state and 'reveal' that."


def leaks(rules: Rules, players: int) -> Iterator[Problem]:
    game = rules.tables(players)[0]
    if not game.secrets:
        return
    yield from _terms(rules, game)
    if game.secrets.hidden_from or "secretly" in " ".join(p.text for p in _pieces(rules)):
        yield from (_blamed(leak, rules, game) for leak in leaks_in_play(game))


def _terms(rules: Rules, game: Game) -> Iterator[Problem]:
    """Those that only a bot or the board would read, and that are hidden from their own player."""
    terms, engine = rules.merged.section("terms"), make_engine(game)
    waiting = {
        name: probe
        for name, probe in game.probes.items()
        if name in terms and not probe.arguments and not is_used_by_the_rules(rules, name)
        if _route([terms[name]], rules, game)
    }
    for state in random_decisions(engine, _STEPS) if waiting else ():
        seen = engine.mask(state, 1 << (seat := engine.actor(state)))
        for name, probe in list(waiting.items()):
            try:
                Reader(game, seen).value(probe.expr, {probe.subject: seat})
            except HiddenError:
                secret = _route([terms[name]], rules, game)[-1]
                message = f"term '{name}' would show a player '{secret}' while it is hidden"
                hint = f"So view.{name} is None then. Use only what its player can see."
                yield problem(terms[waiting.pop(name).name].key, message, hint)
            except GameError:
                continue  # the playtest reports it


def _blamed(leak: Leak, rules: Rules, game: Game) -> Problem:
    """The latest piece to run that reads a secret, or is chosen in secret."""
    effect = leak.shows_in
    suspects = (
        parts
        for section, name in dict.fromkeys(leak.ran)
        if (parts := [p for p in _pieces(rules) if (p.section, p.name) == (section, name)])
    )
    assert game.secrets
    secret_actions = {game.actions[target].name for target in game.secrets.secret_moves}
    for parts in suspects:
        piece = parts[0]
        if route := _route([p for p in parts if p.part in ("", "do")], rules, game):
            through = f", through the term '{route[0]}'" if len(route) > 1 else ""
            message = f"{piece.title} gives away '{route[-1]}'{through}: it shows in {effect}"
            return problem(piece.key, message, f"Reveal it first. {_ON_PURPOSE}")
        if piece.section == "actions" and piece.name in secret_actions:
            message = f"{piece.title} is chosen in secret, but it shows in {effect}"
            return problem(piece.key, message, "Let it change only secret state.")
    where = rules.merged.section("settings")["ends"]
    return problem(where.key, f"a secret shows in {effect}", _ON_PURPOSE)


def _route(pieces: list[Piece], rules: Rules, game: Game) -> tuple[str, ...]:
    """The terms through which the pieces name a secret, and then that secret. Or nothing."""
    assert game.secrets
    secrets, terms = {each.name for each in game.secrets.hidden_from}, rules.merged.section("terms")
    routes: list[tuple[str, ...]] = [
        (name,) for piece in pieces for name in NAME.findall(piece.text)
    ]
    followed = set()
    for route in routes:
        if route[-1] in secrets:
            return route
        if route[-1] in terms and route[-1] not in followed:
            followed.add(route[-1])
            routes += [(*route, name) for name in NAME.findall(terms[route[-1]].text)]
    return ()


def _pieces(rules: Rules) -> list[Piece]:
    return list(rules.merged.pieces.values())
