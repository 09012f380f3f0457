"""Plays a league's trials and games between isolated bots, and stores the results."""
