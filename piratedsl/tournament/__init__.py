"""Tournaments: who plays whom, where the games run, and what their results mean."""

import sys
from types import ModuleType
from typing import Any


class _CallablePackage(ModuleType):
    """Importing this package binds `piratedsl.tournament`, which is also the public function."""

    @property
    def __wrapped__(self) -> Any:
        from piratedsl.tournament.runner import tournament

        return tournament

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.__wrapped__(*arguments, **keywords)


sys.modules[__name__].__class__ = _CallablePackage
