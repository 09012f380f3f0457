"""Turns the line breaks of a block of steps into separators, indents and dedents."""

from collections.abc import Iterable, Iterator

from lark import Token

# A line that ends or starts with one of these goes on the line before it.
_JOINERS = frozenset({"and", "or", "has", "with", "+", "-", "*", "//", "%", "=", "+=", "-="})
_OPENING, _CLOSING = frozenset("(["), frozenset(")]")


def without_line_breaks(tokens: Iterable[Token]) -> Iterator[Token]:
    return (token for token in tokens if token.type != "NEWLINE")


def with_blocks(tokens: Iterable[Token]) -> Iterator[Token]:
    indents = [0]
    last = None
    for indent, line in _logical_lines(tokens):
        first = line[0]
        if last is None:
            indents = [indent]
        elif indent > indents[-1]:
            if first != "else":
                indents.append(indent)
                yield Token.new_borrow_pos("_INDENT", "", first)
        else:
            while indent < indents[-1] and len(indents) > 1:
                indents.pop()
                yield Token.new_borrow_pos("_DEDENT", "", last)
            if indent != indents[-1]:
                yield Token.new_borrow_pos("_MISPLACED", "", first)  # which no rule accepts
            if first != "else":
                yield Token.new_borrow_pos("_SEPARATOR", "", last)
        last = line[-1]
        yield from line[:-1] if last in (",", ";") else line
    for _ in indents[1:]:
        assert last is not None
        yield Token.new_borrow_pos("_DEDENT", "", last)


def _logical_lines(tokens: Iterable[Token]) -> Iterator[tuple[int, list[Token]]]:
    line: list[Token] = []
    indent = brackets = 0
    next_indent = None
    for token in tokens:
        if token.type == "NEWLINE":
            next_indent = len(token.rpartition("\n")[2])
            continue
        if next_indent is not None and not line:
            indent = next_indent
        elif next_indent is not None and not (brackets or {token.value, line[-1].value} & _JOINERS):
            yield indent, line
            indent, line = next_indent, []
        next_indent = None
        brackets += (token in _OPENING) - (token in _CLOSING)
        line.append(token)
    if line:
        yield indent, line
