"""Finds the whole-number parameters that bring one figure of `compare` to a target."""
