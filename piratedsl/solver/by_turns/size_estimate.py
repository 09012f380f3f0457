"""Estimates how many positions lie between a game's turns, where random play sees too few."""

import numpy as np

from piratedsl.solver.by_turns.outline import Outline
from piratedsl.solver.by_turns.stores import numbers_in
from piratedsl.solver.graph.positions import Positions
from piratedsl.solver.search.size_estimate import fewest_positions

_PAIRS, _EARLY_SHARE, _NEARLY_ALL = 400, 0.01, 0.9
_SAMPLE = 400_000


def fewest_combinations(outline: Outline, found: Positions) -> float:
    """Templates times contexts, if any template can have any context; or else 0.

    So it is where each player has a board that the others leave alone.
    """
    if _share_of_hybrids(outline, found) < _NEARLY_ALL:
        return 0
    start = outline.game.landmarks.turn_start
    templates, contexts = (
        fewest_positions(
            each.with_layouts({s: words for s, words in each.layouts.items() if s[0] == start}),
            _SAMPLE,
        )
        for each in (outline.by_template, outline.by_context)
    )
    return templates * contexts / outline.game.seats


def _share_of_hybrids(outline: Outline, found: Positions) -> float:
    """How often one early position's template with another's context has been found too."""
    game, hybrids = outline.game, []
    early = found.states(np.geomspace(1, 2 + len(found) * _EARLY_SHARE, _PAIRS) - 1)
    stops = early[:, [0, game.slots[game.turn_seat]]]
    for stop, layout in outline.by_context.layouts.items():
        states, words = early[(stops == stop).all(axis=1)], [word for word, _ in layout]
        states[:, words] = np.random.default_rng(0).permutation(states[:, words])
        hybrids.append(states)
    return float((numbers_in(found, np.concatenate(hybrids), adding=False) >= 0).mean())
