"""Checks the `ranking`, and gives each seat the values of its team."""

from piratedsl.ir.build import sum_of
from piratedsl.ir.code import TRUTH, Const, Expr, Finish, Local
from piratedsl.ir.walk import descendants
from piratedsl.language.checker.scope import Scope
from piratedsl.language.parsing import syntax


def finish(criteria: tuple[syntax.Criterion, ...], scope: Scope) -> Finish:
    teams = scope.unit.teams
    rows = [tuple(_of_team(each.value, team, scope) for each in criteria) for team in teams]
    return Finish(tuple(rows[number] for number in teams.numbers))


def _of_team(node: syntax.Expression, team: tuple[int, ...], scope: Scope) -> Expr:
    """Partners add up what each has. A value of the whole team counts once."""
    counted = team if len(team) > 1 and _is_personal(node, scope) else team[:1]
    return sum_of(_value(node, scope.for_player(Const(seat))) for seat in counted)


def _is_personal(node: syntax.Expression, scope: Scope) -> bool:
    """Whether it needs to know the player, once it is told the team."""
    seat = Local()
    scope.unit.team_stand_ins[seat] = Local()
    return any(part is seat for part, _ in descendants(_value(node, scope.for_player(seat))))


def _value(node: syntax.Expression, player: Scope) -> Expr:
    """Ranking by a truth counts it as 1 or 0."""
    value = player.single(node)
    return value.expr if value.type == TRUTH else player.number(node)
