"""Words for a bot whose worker process hung or died: where its code was, and why it ended."""

import re
from traceback import FrameSummary

from piratedsl.players.faults.tracebacks import is_ours, with_frames
from piratedsl.players.spec import BotSpec
from piratedsl.workers.heartbeat import NOBODY
from piratedsl.workers.supervisor import TimeLimits, WorkerLostError, ending

_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)


def why_lost(lost: WorkerLostError, limits: TimeLimits) -> str:
    if not lost.late:
        return f"It ended its process, with {ending(lost.exit_code)}."
    if lost.activity.loading == NOBODY:
        return f"It took more than the time limit of {limits.decision:g} s for one decision."
    return f"It took more than the start-up limit of {limits.startup:g} s to load."


def explain(lost: WorkerLostError, spec: BotSpec, limits: TimeLimits) -> str:
    """Where the bot was when its process ended, and why it ended."""
    lines = {source.path: source.text.split("\n") for source in spec.sources}
    frames = []
    for path, number, name in reversed(_FRAME.findall(lost.stack)):
        if not is_ours(path) and path != "<string>":
            line = "".join(lines.get(path, [])[int(number) - 1 : int(number)])
            frames.append(FrameSummary(path, int(number), name, line=line or None))
    return with_frames(frames, why_lost(lost, limits))
