"""The native loops of the solver by turns. They are the same for every game."""
