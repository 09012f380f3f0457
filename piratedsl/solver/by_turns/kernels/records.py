"""Native code that finds its way about the `Tables`."""

from collections.abc import Callable

from piratedsl.codegen.builder import Memory, Operand, Word
from piratedsl.codegen.typed_values import Narrow
from piratedsl.solver.by_turns.kernels.structs import Entry, Tables


def code_at(tables: Memory, place: Operand) -> Narrow:
    return Narrow(tables[Tables.CODE].memory().at(place, "i32"))


def entry_of(tables: Memory, position: Word) -> Narrow:
    return Narrow(tables[Tables.ENTRIES].memory().at(position * len(Entry), "i32"))


def template_of(tables: Memory, position: Word) -> Narrow:
    return code_at(tables, entry_of(tables, position)[Entry.TEMPLATE])


def cell_of(tables: Memory, position: Word) -> Callable[[Word], Word]:
    """From an exit of the position's template to the number of its cell."""
    entry = entry_of(tables, position)
    starts = Narrow(tables[Tables.STARTS].memory().at(entry[Entry.STARTS], "i32"))
    shift = entry[Entry.SHIFT]
    return lambda exit: starts[exit] + shift
