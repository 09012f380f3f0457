"""A player for any game: it looks a roll or two ahead, with values learnt from practice."""
