"""Solves a game from the positions between its turns, and takes the rest from the turn evaluator.

`outline` cuts the game up. `search` finds the positions, and for each a template: the graph of its
turn, shared by all positions that the turn cannot tell apart. `sweeps` gives them their values.
"""
