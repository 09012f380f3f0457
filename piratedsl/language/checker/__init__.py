"""Checks names and types, and lowers the syntax tree to the basic blocks of `ir`."""
