"""How many games make a run and a block. Timing never decides, so a seed repeats anywhere.

A saved run finds its blocks by their sizes, so runs saved with these must keep them.
"""

_BLOCKS_A_RUN = 32
_SMALLEST_BLOCK = 16
_DECISIONS_A_BLOCK = 1_500_000
_EFFORT_A_RUN = 4_800_000


def default_games(decisions: float, size: int, seats: int = 2) -> int:
    """A round number that takes quick bots a few seconds.

    Bots think longer, and their answers repeat less, in longer, larger and fuller games.
    """
    effort = (3 + decisions) * (1 + decisions * (size / 1400) ** 2) * max(1, seats / 2) ** 2
    games = min(max(200, int(_EFFORT_A_RUN / effort)), 300_000)
    power: int = 10 ** (len(str(games)) - 1)
    return max(step * power for step in (1, 2, 3, 5) if step * power <= games)


def first_block(games: int) -> int:
    """Small enough that even a short run keeps several workers busy."""
    return max(_SMALLEST_BLOCK, games // _BLOCKS_A_RUN)


def largest_block(decisions: float) -> int:
    return max(_SMALLEST_BLOCK, int(_DECISIONS_A_BLOCK / max(decisions, 4)))
