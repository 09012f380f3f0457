"""Sending a bot that is an object, such as a function of a script, to other processes."""

import functools
import io
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from types import ModuleType
from typing import Any

import cloudpickle

_CACHED = type(functools.cache(len))
_LOCKS = {type(threading.Lock()): threading.Lock, type(threading.RLock()): threading.RLock}
_DISPATCHING = functools.singledispatch(len).__code__  # type: ignore[attr-defined]
_GLOBAL_GENERATORS = {"random": "_inst", "numpy.random.mtrand": "_rand"}


class BotPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Adds what cloudpickle lacks: the decorators of `functools`, locks and ordered sets."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._sets: dict[int, tuple[object, _SortedSet | None]] = {}

    def reducer_override(self, obj: Any) -> Any:
        kind = type(obj)
        if kind is _CACHED and not _importable(obj):
            state = {key: value for key, value in vars(obj).items() if key != "cache_parameters"}
            return _cached, (obj.__wrapped__, obj.cache_parameters()), state
        if kind is type(_cached) and obj.__code__ is _DISPATCHING and not _importable(obj):
            return functools.singledispatch, (obj.__wrapped__,), {**obj.registry}, None, None, _add
        if kind in _LOCKS:
            return _LOCKS[kind], ()
        if kind is random.Random or kind.__name__ == "RandomState":
            # After `from random import choice`, the bot must draw from the worker's seeded one.
            for module, name in _GLOBAL_GENERATORS.items():
                if obj is getattr(sys.modules.get(module), name, None):
                    return getattr, (sys.modules[module], name)
        return super().reducer_override(obj)

    def persistent_id(self, obj: Any) -> Any:
        """The only hook that sees sets, whose order would differ from one run to the next."""
        if type(obj) not in (set, frozenset):
            return None
        if id(obj) not in self._sets:
            unsteady = all(map(is_plain, obj)) and not all(type(item) is int for item in obj)
            self._sets[id(obj)] = obj, _SortedSet(obj) if unsteady else None
        return self._sets[id(obj)][1]


class _SortedSet:
    def __init__(self, items: set[Any] | frozenset[Any]) -> None:
        self._items = items

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self._items), (sorted(self._items, key=repr),)


def dumps(bot: object) -> bytes:
    with by_value(home_of(bot)):
        BotPickler(file := io.BytesIO()).dump(bot)
    return file.getvalue()


def plain_dumps(bot: object) -> bytes:
    """What cloudpickle alone makes of it, if anything. Call it first: pickling marks classes."""
    with by_value(home_of(bot)), suppress(Exception):
        return bytes(cloudpickle.dumps(bot))
    return b""


def is_plain(value: object) -> bool:
    """Whether its `repr` is the same in every run."""
    if isinstance(value, tuple):
        return all(map(is_plain, value))
    return value is None or isinstance(value, str | bytes | int | float | Enum)


def home_of(bot: object) -> ModuleType | None:
    """The module in which its author wrote the bot."""
    while isinstance(bot, functools.partial):
        bot = bot.func
    name = getattr(bot, "__module__", None) or ""
    return None if name.startswith("piratedsl.") else sys.modules.get(name)


@contextmanager
def by_value(module: ModuleType | None) -> Iterator[None]:
    """By value, each load starts with fresh globals, and workers need not import the module."""
    if module is None or module.__name__ in cloudpickle.list_registry_pickle_by_value():
        yield
        return
    cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        cloudpickle.unregister_pickle_by_value(module)


def _importable(function: Any) -> bool:
    module = function.__module__
    if module == "__main__" or module in cloudpickle.list_registry_pickle_by_value():
        return False
    names = getattr(function, "__qualname__", "").split(".")
    found = functools.reduce(
        lambda at, name: getattr(at, name, None), names, sys.modules.get(module)
    )
    return found is function


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)


def _add(dispatcher: Any, registry: dict[type, Callable[..., Any]]) -> None:
    for kind, function in registry.items():
        dispatcher.register(kind, function)
