"""Bots: the interface they are written to, how they are named, and how they are loaded."""
