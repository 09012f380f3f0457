"""Exact odds, perfect play, coaching and the comparison of rules."""
