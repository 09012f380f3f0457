"""A bot's failure as its author wants to read it: its own code, and none of ours."""

import traceback

from piratedsl.bundled import BOTS, PACKAGE
from piratedsl.errors import PirateError
from piratedsl.players.faults.blamed_line import blame
from piratedsl.players.spec import PythonFile
from piratedsl.text import printable, suggestion

_OURS = (str(PACKAGE), "<frozen importlib")
_MOST_FRAMES = 12
_MOST_CHARACTERS = 1000


def is_ours(filename: str) -> bool:
    return filename.startswith(_OURS) and not filename.startswith(str(BOTS))


def describe(error: BaseException, source: PythonFile | None = None) -> str:
    """The traceback, trimmed to the bot's code and to a readable length.

    Given the bot's `source`, a fault that was raised outside its code also names a line.
    """
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not is_ours(f.filename)]
    if isinstance(error, PirateError):
        cause = str(error)
    else:
        cause = "".join(traceback.format_exception_only(error))
    if isinstance(error, AttributeError) and type(error.obj).__name__ == "View" and error.name:
        names = [name for name in dir(error.obj) if not name.startswith("_")]
        cause = f"AttributeError: {error}\n{suggestion(error.name, names)}"
    if not frames and source and (blamed := blame(error, source)):
        line, function, advice = blamed
        quoted = source.text.split("\n")[line - 1]
        frames = [traceback.FrameSummary(source.path, line, function, line=quoted)]
        cause = f"{cause.rstrip()}\n{advice}"
    return with_frames(frames, cause)


def with_frames(frames: list[traceback.FrameSummary], cause: str) -> str:
    lines = traceback.format_list(frames[-_MOST_FRAMES:])
    heading = ["Traceback (most recent call last):\n"] if lines else []
    parts = [_shortened(part) for part in (*heading, *lines, cause)]
    return printable("".join(parts)).rstrip()


def _shortened(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}...\n"
