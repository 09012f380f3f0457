"""`pirate-sim explain`: the rules in force, and what a bot sees and can do."""
