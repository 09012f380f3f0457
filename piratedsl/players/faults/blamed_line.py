"""Finding the line to blame for a fault whose traceback holds none of the bot's code.

An illegal answer is noticed after `choose` has returned, and a wrong signature before it starts.
The line is found in the source, since calling the bot again would change how it plays.
"""

import ast
from functools import lru_cache

from piratedsl.engine.actions import IllegalAnswer
from piratedsl.players.spec import PythonFile

_Function = ast.FunctionDef | ast.AsyncFunctionDef
Blame = tuple[int, str, str]  # the line, the name of its function, and advice or ""


def blame(error: BaseException, source: PythonFile) -> Blame | None:
    if isinstance(error, IllegalAnswer):
        return _illegal_answer(str(error), source)
    if isinstance(error, TypeError):
        return _wrong_signature(str(error), source)
    return None


@lru_cache(maxsize=16)
def _illegal_answer(message: str, source: PythonFile) -> Blame | None:
    """The only place that spells the answer, or else the only `return`, or else the `def`."""
    functions = _functions(source)
    named = [function for function in functions.values() if function.name == "choose"]
    if not named:
        return None
    choose = functions.get("choose", named[-1])
    if isinstance(choose, ast.AsyncFunctionDef):
        return choose.lineno, choose.name, "choose must be a plain def, without async."
    if message.startswith("None "):
        return choose.lineno, choose.name, "Every way through choose must return an action."
    spellings = {
        (node.lineno, function.name)
        for function in functions.values()
        for statement in _returns(function)
        for node in ast.walk(statement)
        if isinstance(node, ast.Constant)
        and isinstance(node.value, str)
        and message.startswith(f"{node.value!r} ")
    }
    if len(spellings) == 1:
        return *spellings.pop(), ""
    returns = _returns(choose)
    return (returns[0] if len(returns) == 1 else choose).lineno, choose.name, ""


def _wrong_signature(message: str, source: PythonFile) -> Blame | None:
    """Python begins such a message with the function's qualified name."""
    name = message.partition("() ")[0]
    if not (function := _functions(source).get(name)):
        return None
    first = [each.arg for each in (*function.args.posonlyargs, *function.args.args)][:1]
    advice = "A method's first parameter must be self." if "." in name and first != ["self"] else ""
    return function.lineno, function.name, advice


@lru_cache(maxsize=16)
def _functions(source: PythonFile) -> dict[str, _Function]:
    """The file's functions and its classes' methods, by qualified name."""
    found: dict[str, _Function] = {}
    for node in source.parse().body:
        if isinstance(node, _Function):
            found[node.name] = node
        elif isinstance(node, ast.ClassDef):
            found |= {f"{node.name}.{m.name}": m for m in node.body if isinstance(m, _Function)}
    return found


def _returns(function: _Function) -> list[ast.Return]:
    return [node for node in ast.walk(function) if isinstance(node, ast.Return)]
