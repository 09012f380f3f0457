"""The exact distribution of an expression: by itself, or at the end of a turn or a game."""
