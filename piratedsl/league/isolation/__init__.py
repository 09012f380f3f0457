"""Runs bots that nobody has vouched for.

The referee, which holds the dice keys, starts a `template` process that knows only the rules.
For each bot the template forks a child, which enters the `sandbox` and only then is sent its bot.
The child's side of the talk is `guest`, the referee's is `remote`, and `channel` carries it.
"""
