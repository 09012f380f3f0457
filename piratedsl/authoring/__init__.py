"""Tools for the author of a rule file or a bot: new, check, explain and play."""
