"""A rule file's `says`, `show` and `hide`: what is inherited, and checking it."""
