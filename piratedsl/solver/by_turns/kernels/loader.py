"""Compiles the loops of the solver by turns, once. They let other threads run meanwhile."""

from collections.abc import Callable
from functools import cache

from piratedsl.codegen.builder import Module
from piratedsl.solver.by_turns.kernels import linking, ordering, sweeping
from piratedsl.solver.kernels.loader import compiled, loops


@cache
def linker(name: str, arguments: int) -> Callable[..., int]:
    return loops((*linking.WRITERS, *ordering.WRITERS)).function(name, arguments, unlocked=True)


@cache
def sweeper(channels: int) -> Callable[..., int]:
    sweeping.SweepWriter(module := Module(), channels).write()
    return compiled(module.text(small=True)).function("sweep", 7, unlocked=True)
