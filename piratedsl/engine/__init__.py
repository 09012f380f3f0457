"""Plays a checked game: an interpreter that defines the language, and native code to match."""
