"""The inner loops of the solver. They are the same for every game, and call its `advance`."""
