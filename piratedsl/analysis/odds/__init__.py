"""The exact distribution of an expression at the end of the first turn."""
