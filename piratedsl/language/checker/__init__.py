"""Checks names and types, and lowers rules to the blocks that both engines run."""
