"""Turns ratings, replays, rules and faults into what the templates show."""
