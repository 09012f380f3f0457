"""What a tournament asks of a worker: load a bot, play a block, record a game."""
