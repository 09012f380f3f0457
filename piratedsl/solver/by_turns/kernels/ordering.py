"""Native code that finds the loops of positions between turns, and their levels."""

from piratedsl.codegen.builder import Memory, Module, Word
from piratedsl.codegen.typed_values import Narrow
from piratedsl.solver.by_turns.kernels.records import cell_of, entry_of, template_of
from piratedsl.solver.by_turns.kernels.structs import EXIT_COUNT, Entry, Tables, Template
from piratedsl.solver.kernels.components import Edges, write_components


def _edges(tables: Memory, position: Word) -> Edges:
    count, cell = tables.function.cell(0), cell_of(tables, position)
    with tables.function.when(entry_of(tables, position)[Entry.TEMPLATE] >= 0):
        count.value = template_of(tables, position)[EXIT_COUNT]
    cells = Narrow(tables[Tables.CELLS].memory())
    return count.value, lambda exit: cells[cell(exit)]


def _write_components(module: Module) -> None:
    write_components(module, _edges)


def _write_levels(module: Module) -> None:
    """levels(tables, order, bounds, zeroed levels, keys, count), given the components.

    A position's level, from 1 up, is above those of all that it leads to outside its own loop. A
    component's key is its level in the upper half, and the highest rank of its templates.
    """
    function, (tables, *given, keys), (count,) = module.function("levels", 5, 1)
    order, bounds, levels = map(Narrow, given)
    with function.counting(0, count) as component:
        highest, loop, rank = function.cell(0), function.cell(-1), function.cell(0)
        with function.counting(bounds[component], bounds[component + 1]) as place:
            exits, follower = _edges(tables, position := order[place])
            with function.when(exits):
                own = template_of(tables, position)[Template.RANK]
                rank.value = (own > rank.value).pick(own, rank.value)
                highest.value = highest.value.pick(highest.value, 1)
            with function.counting(0, exits) as exit:
                level = levels[follower(exit)]
                highest.value = (level > highest.value).pick(level, highest.value)
                loop.value = level.pick(loop.value, component)
        keys[component] = (highest.value + 1) << 32 | rank.value
        with function.counting(bounds[component], bounds[component + 1]) as place:
            levels[order[place]] = highest.value + 1
            Narrow(tables[Tables.LOOP_OF].memory())[order[place]] = loop.value
    function.give(0)


WRITERS = _write_components, _write_levels
