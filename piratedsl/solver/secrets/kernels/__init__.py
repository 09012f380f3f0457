"""The native loops that build the graph of a game with secrets, and solve it."""
