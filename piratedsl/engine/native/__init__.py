"""Plays compiled games in a native loop that calls Python bots."""
