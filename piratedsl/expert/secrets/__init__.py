"""`expert` in games with secrets: a mixed strategy, learnt from what one seat sees."""
