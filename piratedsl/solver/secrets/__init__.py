"""Two-player games with secrets: an equilibrium, and the exact best reply to any strategy."""
