"""Runs bots that nobody has vouched for.

The referee, which holds the dice keys, uses `launcher` to start a `fork_server` that knows only
the rules. For each bot it forks a child, which enters the `sandbox` and only then is sent its bot.
The child runs `bot_process`, the referee holds a `remote_bot`, and they talk over a `channel`.
"""
