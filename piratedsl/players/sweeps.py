"""Sweeps of a bot's parameters: `at=6..9` stands for `at=6`, `at=7`, `at=8` and `at=9`."""

import ast
import math
import re
from collections.abc import Iterator, Mapping
from itertools import product

from piratedsl.errors import InputError
from piratedsl.players.spec import PythonFile

MOST_SWEPT = 100
_NUMBER = r"[-+]?[0-9]{1,15}(?:\.[0-9]+)?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})")


def swept(
    written: Mapping[str, str], source: PythonFile | None, typed: str
) -> list[dict[str, int]]:
    """Every combination of the parameters that are written as ranges, or one empty one."""
    ends = {key: found for key, value in written.items() if (found := _RANGE.fullmatch(value))}
    as_text = {*_text_parameters(source)} if ends and source else ()
    ranges = {key: _range(found, typed) for key, found in ends.items() if key not in as_text}
    if (count := math.prod(map(len, ranges.values()))) > MOST_SWEPT:
        raise InputError(f"bot {typed!r}: a sweep enters {MOST_SWEPT} bots at most, not {count:,}.")
    return [dict(zip(ranges, row, strict=True)) for row in product(*ranges.values())]


def _range(ends: re.Match[str], typed: str) -> range:
    low, high = ends.groups()
    if "." in low + high:
        advice = "Enter a bot for each value, or put the range in quotes if it is text."
        raise InputError(f"bot {typed!r}: a sweep takes whole numbers, such as 6..9. {advice}")
    if int(low) > int(high):
        raise InputError(f"bot {typed!r}: {ends[0]} is empty; write {high}..{low}.")
    return range(int(low), int(high) + 1)


def _text_parameters(source: PythonFile) -> Iterator[str]:
    """Those with a text default or the annotation `str`, to which `6..9` is just a value."""
    for node in ast.walk(source.parse()):
        match node:
            case ast.FunctionDef(name="choose" | "__init__", args=signature):
                names = reversed([*signature.args, *signature.kwonlyargs])
                defaults = [*signature.defaults, *signature.kw_defaults]
                for name in names:
                    if _is_text(name.annotation, defaults.pop() if defaults else None):
                        yield name.arg
            case ast.ClassDef(body=body):  # the fields of a dataclass
                for field in body:
                    if isinstance(field, ast.AnnAssign) and _is_text(field.annotation, field.value):
                        yield ast.unparse(field.target)


def _is_text(annotation: ast.expr | None, default: ast.expr | None) -> bool:
    if isinstance(default, ast.Constant) and isinstance(default.value, str):
        return True
    return bool(annotation and re.search(r"\bstr\b", ast.unparse(annotation)))
