"""Tournaments: who plays whom, where the games run, and what their results mean."""
