"""The yardstick: two-player Crow's Nest, hold at 7 against hold at 9, as a plain Python loop."""

import time
from random import random


def booty(stand_at):
    missing, dice = {4, 5, 6}, 5
    for last_roll in (False, False, True):
        cup = [int(random() * 6) + 1 for _ in range(dice)]
        found = missing.intersection(cup)
        missing -= found
        dice -= len(found)
        if not missing:
            total = sum(cup) - sum(found)
            if last_roll or total >= stand_at:
                return total
    return 0


def first_players_lead():
    lead, pot = 0, 2
    for _ in range(5):
        margin = booty(7) - booty(9)
        if margin:
            lead += pot if margin > 0 else -pot
            pot = 0
        pot += 2
    return lead


def games_per_second(games=30_000):
    started = time.process_time()
    for _ in range(games):
        first_players_lead()
    return games / (time.process_time() - started)
