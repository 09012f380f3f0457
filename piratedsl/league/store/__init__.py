"""Everything that a league remembers, in one SQLite database."""
