"""A local page for writing a house rule, and the server behind it."""
