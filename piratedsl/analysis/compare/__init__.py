"""Rule files side by side: what a designer wants to know about each, and what differs."""
