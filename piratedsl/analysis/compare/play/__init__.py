"""Playing the games of a comparison in worker processes, and adding up what happens in them."""
