"""Words a bot's fault for its author: the traceback, the line to blame, the report."""
