"""Finds rolls whose number of dice never changes, which compile to much less work."""

from attrs import evolve

from piratedsl.ir import dice
from piratedsl.ir.code import BasicBlock, Const, Expr, Roll, Variable
from piratedsl.language.checker.unit import Unit


def note_size(unit: Unit, variable: Variable, value: Expr | None) -> None:
    """Some step gives these dice a new value, or with `None` an unknown number of dice."""
    size = len(dice.faces(value.value)) if isinstance(value, Const) else None
    unit.dice_sizes.setdefault(variable.name, set()).add(size)


def with_constant_counts(program: tuple[BasicBlock, ...], unit: Unit) -> tuple[BasicBlock, ...]:
    def steadied(block: BasicBlock) -> BasicBlock:
        if isinstance(block.exit, Roll):
            size, *other_sizes = unit.dice_sizes.get(block.exit.label, {None})
            if size is not None and not other_sizes:
                return evolve(block, exit=evolve(block.exit, count=Const(size)))
        return block

    return tuple(map(steadied, program))
