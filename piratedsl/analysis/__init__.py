"""Questions about a game that rest on the solver: `odds`, `coach` and `compare`."""
