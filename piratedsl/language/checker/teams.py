"""Checks the `teams` of a rule file, for one table."""

from piratedsl.diagnostics import error
from piratedsl.ir.teams import Teams
from piratedsl.language.checker.expressions.dispatch import root_scope
from piratedsl.language.checker.scope import Scope
from piratedsl.language.checker.unit import Unit
from piratedsl.language.document import Piece
from piratedsl.language.parsing import syntax
from piratedsl.language.parsing.parser import parse_expression
from piratedsl.language.yaml_tree import MappingNode

_FORMS = "Write how many, as in 'teams: 2', or their seats, as in 'teams: [[0, 1], [2, 3]]'."


def declare_teams(unit: Unit) -> None:
    piece = unit.merged.section("settings").get("teams")
    if piece is None or unit.seats == 1:
        return
    if isinstance(piece.value, MappingNode):
        raise error(piece.key, "teams have no names", _FORMS)
    node, scope = parse_expression(piece.value), root_scope(unit, piece.title)
    if isinstance(node, syntax.ListLiteral):
        teams = _listed(node, piece, scope)
    else:
        teams = Teams.dealt(scope.constant(scope.number(node), node.span), unit.seats)
    if len(teams) < 2:
        hint = "Somebody must be able to lose. Write a game against the dice for one player."
        raise error(node.span, "there must be at least two teams", hint)
    unit.teams = teams


def _listed(node: syntax.ListLiteral, piece: Piece, scope: Scope) -> Teams:
    seats, teams = scope.unit.seats, list[list[int]]()
    fit = f"Set 'players' to fit, or write 'teams: {max(len(node.items), 2)}' for any table."
    for team in node.items:
        if not isinstance(team, syntax.ListLiteral) or not team.items:
            raise error(team.span, "a team is a list of seats", _FORMS)
        teams.append([])
        for item in team.items:
            seat = scope.constant(scope.number(item), item.span)
            if not 0 <= seat < seats:
                message = f"there is no seat {seat} at a table of {seats}"
                raise error(item.span, message, f"Seats count from 0. {fit}")
            if any(seat in earlier for earlier in teams):
                raise error(item.span, f"seat {seat} is listed twice", "Put it in one team.")
            teams[-1].append(seat)
    if left := sorted(set(range(seats)).difference(*teams)):
        message = f"seat {left[0]} is in no team at a table of {seats}"
        raise error(piece.value.place, message, f"A team can have one seat. {fit}")
    return Teams(tuple(sorted(tuple(sorted(team)) for team in teams)))
