"""Round robins: schedules the games, hands them to workers and adds up the results."""
