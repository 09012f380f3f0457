"""How many games make a run and a block. Timing never decides, so a seed repeats anywhere."""

import math

_BLOCKS_A_RUN = 32
_SMALLEST_BLOCK = 16
_DECISIONS_A_BLOCK = 200_000
_EFFORT_A_RUN = 5_000_000


def default_games(decisions: float, size: int) -> int:
    """A round number that takes quick bots a few seconds.

    Bots think longer, and their answers repeat less, in longer and larger games.
    """
    effort = (2 + decisions) * (1 + decisions * size / 10_000)
    games = max(100.0, _EFFORT_A_RUN / effort)
    power = 10 ** math.floor(math.log10(games))
    return max(step * power for step in (1, 2, 5) if step * power <= games)  # type: ignore[no-any-return]


def first_block(games: int) -> int:
    """Small enough that even a short run keeps several workers busy."""
    return max(_SMALLEST_BLOCK, games // _BLOCKS_A_RUN)


def largest_block(decisions: float) -> int:
    return max(_SMALLEST_BLOCK, int(_DECISIONS_A_BLOCK / max(decisions, 4)))
