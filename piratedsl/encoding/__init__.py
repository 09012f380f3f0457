"""Positions and actions as numbers, for `expert` and for learning libraries."""
