"""The final: each entrant's one bot, played on fresh dice until the ranks are settled."""
