"""The `expert` bot: it plans each turn exactly, and learns what the turn's exits are worth."""
