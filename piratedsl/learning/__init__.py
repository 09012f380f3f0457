"""Any rule file as an environment, for bots that learn."""
