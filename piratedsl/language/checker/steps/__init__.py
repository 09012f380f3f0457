"""Lowers rules, actions and the loop of rounds and turns to basic blocks."""
