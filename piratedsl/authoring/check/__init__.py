"""`pirate-sim check`: finds the errors and likely mistakes in rule files and bots."""
