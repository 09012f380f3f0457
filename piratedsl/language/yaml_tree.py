"""YAML as a tree of located text.

Scalars stay text, so YAML 1.1 never gets to read `no` as false, `010` as 8 or `1:30` as 90.
"""

import re
from collections.abc import Iterator

import yaml
from attrs import frozen

from piratedsl.diagnostics import Place, RuleError, Snippet, Source, error
from piratedsl.ir import limits

_ODD_SPACES = re.compile("[\t\xa0\u2000-\u200a\u202f\u3000]")
# Joiners stay where they shape an emoji or a script.
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]|(?<![^\0-\x7f])[\u200c\u200d]+")
_CURLY_QUOTED = re.compile("[\u201c\u201e]([^\u201c\u201d]*)[\u201c\u201d]|\u2018(.*)\u2019", re.S)
_SYNTAX_HINTS = {
    "mapping values are not allowed": "YAML reads ': ' as the end of a key. Check the indent "
    "of this line. In a rule, write 'then' or a comma; put other text in quotes.",
    "character '`'": "Remove the lines of backticks; they are no part of the file.",
    "could not find expected ':'": "Write 'key: value', with a space after the colon.",
    "expected <block end>": "Check the indent. A value that starts with [ or a quote and goes "
    "on after it needs round brackets around the whole.",
}


@frozen
class ListNode:
    items: tuple["Node", ...]
    place: Place


@frozen
class MappingNode:
    entries: tuple[tuple[Snippet, "Node"], ...]
    place: Place


Node = Snippet | ListNode | MappingNode


def read_tree(source: Source) -> Node:
    source = _with_plain_spaces(source)
    try:
        return _Builder(source).document()
    except yaml.MarkedYAMLError as failure:
        raise _syntax_error(source, failure) from None
    except yaml.reader.ReaderError as failure:
        place = Place(source, failure.position, failure.position + 1)
        message = f"unprintable character U+{ord(source.text[failure.position]):04X}"
        raise error(place, message, "Save the file as plain text, in UTF-8.") from None
    except (ValueError, OverflowError):
        hint = "Use single quotes around text that holds a backslash."
        escape = max(source.text.find("\\U"), 0)
        raise error(Place(source, escape, escape + 1), "invalid escape", hint) from None


def _with_plain_spaces(source: Source) -> Source:
    tabbed = re.search(r"(?m)^ *\t\s*[^\s#]", source.text)
    if tabbed and re.search(r"(?m)^\t* +\t*[^\s#]", source.text):
        place = Place(source, tabbed.start(), tabbed.end())
        raise error(place, "the indents mix tabs and spaces", "Indent with spaces alone.")
    return Source(source.path, _ODD_SPACES.sub(" ", _INVISIBLE.sub("", source.text)))


def _syntax_error(source: Source, failure: yaml.MarkedYAMLError) -> RuleError:
    found = failure.problem or "unreadable"
    unfinished = found.startswith("could not find") or re.search("end of stream|stream end", found)
    mark = failure.context_mark if unfinished and failure.context_mark else failure.problem_mark
    start = mark.index if mark else 0
    hints = (hint for cause, hint in _SYNTAX_HINTS.items() if cause in found)
    hint = next(hints, "Check brackets, quotes and indents, or put the whole value in quotes.")
    if re.search(r":\s*\{[^:]*$", source.text[: start + 1].rpartition("\n")[2]):
        hint = "YAML reads { as the start of a table. Put a sentence that starts with it in quotes."
    return error(Place(source, start, start + 1), f"this is not valid YAML: {found}", hint)


class _Builder:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._events: Iterator[yaml.Event] = yaml.parse(source.text, yaml.SafeLoader)
        self._anchors: dict[str | None, tuple[Node, int, int]] = {}
        self._values = 0
        self._deepest = 0

    def document(self) -> Node:
        roots: list[Node] = []
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                root = self._node(event, depth=0)
                if not (isinstance(root, Snippet) and not root.text):
                    roots.append(root)
        if len(roots) > 1:
            raise error(roots[1].place, "a second YAML document starts here", "Remove the '---'.")
        if not roots:
            hint = "Start with a line such as 'extends: ship-deck'."
            raise error(Place(self._source, 0, 0), "the file is empty", hint)
        return roots[0]

    def _node(self, event: yaml.Event, depth: int) -> Node:
        place = self._place(event)
        assert isinstance(event, yaml.NodeEvent)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise error(place, f"unknown alias '*{event.anchor}'", "Define its anchor first.")
            node, values, height = self._anchors[event.anchor]
            self._count(place, values, depth + height)
            return node
        if tag := getattr(event, "tag", None):
            hint = "A rule file holds no Python. Remove the tag; for 'not', write the word."
            raise error(place, f"YAML tags are not allowed: {tag}", hint)
        values_before, deepest_before, self._deepest = self._values, self._deepest, depth
        self._count(place, 1, depth)
        node = self._content(event, place, depth)
        self._anchors[event.anchor] = node, self._values - values_before, self._deepest - depth
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _content(self, event: yaml.Event, place: Place, depth: int) -> Node:
        if isinstance(event, yaml.ScalarEvent):
            return self._scalar(event, place)
        children = []
        while not isinstance(child := next(self._events), yaml.CollectionEndEvent):
            children.append(self._node(child, depth + 1))
        place = Place(self._source, place.start, self._place(child).end)
        if isinstance(event, yaml.SequenceStartEvent):
            return ListNode(tuple(children), place)
        return self._table(children, place, braces=bool(getattr(event, "flow_style", False)))

    def _scalar(self, event: yaml.ScalarEvent, place: Place) -> Snippet:
        if event.style in ("|", ">"):
            after_header = self._source.text.find("\n", place.start, place.end) + 1
            place = Place(self._source, after_header or place.start, place.end)
        text = event.value.encode(errors="replace").decode()
        quoted = _CURLY_QUOTED.fullmatch(text)
        return Snippet((quoted[1] or quoted[2] or "") if quoted else text, place)

    def _table(self, children: list[Node], place: Place, braces: bool) -> MappingNode:
        entries: dict[str, tuple[Snippet, Node]] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Snippet):
                raise error(key.place, "a key must be plain text", "Write 'key: value'.")
            if braces and value.place.start == value.place.end:
                hint = "YAML splits {...} at every comma. Write one key a line, without braces."
                raise error(key, f"'{key.text}' was cut off from the value before it", hint)
            if key.text in entries:
                first = entries[key.text][0].place.line
                hint = f"It also stands on line {first}. Keep one, or join the two."
                raise error(key, f"'{key.text}' is given twice", hint)
            entries[key.text] = key, value
        return MappingNode(tuple(entries.values()), place)

    def _count(self, place: Place, values: int, depth: int) -> None:
        self._values += values
        self._deepest = max(self._deepest, depth)
        if depth > limits.YAML_NESTING:
            message = f"the YAML nests more than {limits.YAML_NESTING} deep"
            raise error(place, message, "Flatten it.")
        if self._values > limits.YAML_VALUES:
            message = f"the file holds more than {limits.YAML_VALUES:,} values, aliases expanded"
            raise error(place, message, "Name what repeats as a term.")

    def _place(self, event: yaml.Event) -> Place:
        assert event.start_mark and event.end_mark
        return Place(self._source, event.start_mark.index, event.end_mark.index)
