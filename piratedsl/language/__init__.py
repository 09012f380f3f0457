"""From rule files to a checked `Game`."""
