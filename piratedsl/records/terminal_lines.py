"""Steps as lines of a terminal."""

from collections.abc import Iterable
from textwrap import indent

from rich.text import Text

from piratedsl.output.terminal import text
from piratedsl.records.steps import Step

_LOOKS = {  # blank lines before, depth and style
    "start": (0, 0, "bold"),
    "round": (1, 0, "bold"),
    "turn": (0, 1, "cyan"),
    "roll": (0, 2, ""),
    "choice": (0, 2, ""),
    "rule": (0, 3, "dim"),
    "fault": (0, 2, "red"),
    "error": (1, 0, "red"),
    "end": (1, 0, "bold"),
    "unfinished": (1, 0, "bold"),
}


def in_full(steps: Iterable[Step]) -> list[Text]:
    """A line for each step."""
    return [_line(step) for step in steps]


def in_brief(steps: Iterable[Step]) -> list[Text]:
    """A roll shares its line with the first rule after it, and idle forced moves are left out."""
    lines: list[Text] = []
    previous = None
    for step in steps:
        if previous and (previous.kind, step.kind) == ("roll", "rule") and step.seat is not None:
            lines[-1].append_text(text(f"   {step.text}", "dim"))
        elif step.changes or not step.forced:
            lines.append(_line(step))
        previous = step
    return lines


def _line(step: Step) -> Text:
    gap, depth, style = _LOOKS[step.kind]
    if step.seat is None:
        depth = min(depth, 1)
    line = text("\n" * gap + indent(step.text, "  " * depth), style)
    if step.kind == "roll":
        line.highlight_regex(r"\[[0-9 ]*\]", "bold")
    return line
