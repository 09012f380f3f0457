"""The names `team`, `partner`, `partners` and `opponents`. A file's own names hide them."""

from piratedsl.diagnostics import Where, error
from piratedsl.ir.build import op
from piratedsl.ir.code import NUMBER, PLAYER, Const, Expr, Local
from piratedsl.language.checker.scope import Scope
from piratedsl.language.checker.values import Seq, Typed, Value

NAMES = ("team", "partner", "partners", "opponents")


def look_up(name: str, seat: Expr, where: Where, scope: Scope) -> Value:
    """All the lists are in seat order."""
    unit = scope.unit
    if scope.me is not None and scope.me is not seat:
        hint = f"Inside 'for each player', write 'player.{name}' or 'me.{name}'."
        raise error(where, f"whose '{name}' is meant?", hint)
    if name == "partner":
        if any(len(team) != 2 for team in unit.teams):
            hint = "Write 'partners', which is a list."
            hint = hint if unit.teams.have_partners else "Add 'teams: 2', for four players."
            raise error(where, f"not every player has one partner at a table of {unit.seats}", hint)
        partners = [sum(unit.teams.of(each)) - each for each in range(unit.seats)]
        return Typed(_by_seat(partners, seat, scope), PLAYER)

    def is_listed(player: Expr) -> Expr:
        together = op("equal", _team_of(player, scope), _team_of(seat, scope))
        if name == "partners":
            return op("less", op("equal", player, seat), together)
        return together if name == "team" else op("not", together)

    listed = Seq.counting(0, unit.seats - 1, PLAYER).where(is_listed)
    if isinstance(seat, Const) and (seats := scope.constant_items(listed)):
        # With known seats, analyses can tell whose state is read. It stays a list made by `with`.
        return Seq.of([Typed(Const(each), PLAYER) for each in seats]).where(lambda _: Const(1))
    return listed


def _team_of(seat: Expr, scope: Scope) -> Expr:
    if isinstance(seat, Local) and seat in scope.unit.team_stand_ins:
        return scope.unit.team_stand_ins[seat]
    return _by_seat(list(scope.unit.teams.numbers), seat, scope)


def _by_seat(values: list[int], seat: Expr, scope: Scope) -> Expr:
    table = Seq.of([Typed(Const(value), NUMBER) for value in values])
    return scope.unit.folded(table.at(op("add", seat, 1)))
