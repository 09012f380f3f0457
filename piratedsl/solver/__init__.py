"""Solves whole games exactly: each seat's value and best action in every position."""
