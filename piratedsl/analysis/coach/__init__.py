"""Measures play against perfect play: a bot's costly habits, and hints for people."""
