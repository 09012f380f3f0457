"""A league that strangers can submit bots to: its store, its matches and its site."""
