"""The turn evaluator's native code, which is written anew for each game."""
