"""An entrant's side of a league that somebody else serves: submitting, and standings."""
