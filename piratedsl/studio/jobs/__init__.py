"""What the page asks about a draft. All of it runs in workers, and answers in plain data."""
