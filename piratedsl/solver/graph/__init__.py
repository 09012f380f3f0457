"""A game's reachable positions and the moves between them, as packed arrays."""
