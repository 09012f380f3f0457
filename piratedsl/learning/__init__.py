"""Any rule file as a PettingZoo environment, for bots that learn."""
