"""A position as a row of numbers, for the value model and for learning libraries."""
