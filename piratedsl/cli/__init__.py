"""The `pirate-sim` command line: one thin module a command."""
