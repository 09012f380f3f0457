"""From the results of games to Elo ratings, intervals, verdicts and standings."""
