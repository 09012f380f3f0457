"""People against bots, or each other, in a terminal."""
