"""Finds the positions that play can reach, within a limit of memory."""
