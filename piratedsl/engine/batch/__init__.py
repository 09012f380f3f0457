"""Plays many games at once, and hands their decisions to bots in other processes."""
