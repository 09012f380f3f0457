"""Describes decisions in a game's own words, and fits short rules to them."""
