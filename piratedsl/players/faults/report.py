"""A bot's first fault and what it printed, worded for the bot's author."""

import shlex
import sys
from collections.abc import Iterable
from subprocess import list2cmdline
from textwrap import indent

import attrs

from piratedsl.text import printable


@attrs.frozen
class FaultReport:
    """A bot's first fault, as its author needs it."""

    bot: str
    traceback: str
    withdrawal: str | None = None  # why it was withdrawn, if it was
    record: str | None = None  # the game, as a file for `pirate-sim replay`

    def __str__(self) -> str:
        if self.withdrawal:
            heading = f"{self.bot} was withdrawn: {self.withdrawal}."
        else:
            heading = f"{self.bot} loses every game in which it faults. Its first fault:"
        lines = [heading, indent(self.traceback, "    ")]
        if self.record:
            lines.append(f"To see that game: {replay_command(self.record)}")
        return "\n".join(lines)


def replay_command(record: str) -> str:
    quote = list2cmdline if sys.platform == "win32" else shlex.join
    return quote(["pirate-sim", "replay", record])


def troubles(printed: str, faults: Iterable[FaultReport], stand_off: str | None = None) -> str:
    heard = indent(printable(printed.strip()), "    ")
    parts = [f"The bots printed, beginning with:\n{heard}"] if heard else []
    parts += map(str, faults)
    if stand_off:
        parts.append(f"To see a stand-off: {replay_command(stand_off)}")
    return "\n\n".join(parts)
