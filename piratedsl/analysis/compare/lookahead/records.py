"""The words that Python and the native search share."""

from enum import IntEnum

ONE = 1 << 20  # values are fixed-point
MOST_CANDIDATES = 1024
DEPTH = 8  # of decisions in a row with no roll between them

Search = IntEnum(
    "Search",
    [
        "SEAT",  # whose interest is being weighed
        "SALT",  # all the luck of one search comes from this
        "BREADTH",  # playouts in each stage of a search; with 0, practice is random
        "FAILURE",  # the site of an error in the rules, once there is one
        "WORK",  # moves tried so far
        "FACTS",
        "TERMS",  # by seat
        "TERM_COUNT",
        "TABLES",
        "STATES",  # one for each depth
        "OUTPUTS",  # of `advance`, likewise
        "CANDIDATES",  # each with its state after it
        "CANDIDATE_COUNT",
        "BEST_SURE",  # the best value that needs no roll
        "BEST_SURE_MOVE",
    ],
    start=0,
)

# A state is worth BASE + logistic(NEARNESS) * LATE: what counts changes as the end comes near.
Sum = IntEnum("Sum", "BASE LATE NEARNESS", start=0)

# Each sum has a term for each x = state[WORD] >> SHIFT & MASK: its slope times x, plus its entry
# in row TABLE + x of the tables, with x held from LOW to HIGH. The slopes follow the fields.
Term = IntEnum("Term", "WORD SHIFT MASK LOW HIGH TABLE", start=0)

# A way to go on that waits for a roll. MOVE is the choice that it starts with, or -1 once dropped.
Candidate = IntEnum("Candidate", "MOVE TOTAL DICE", start=0)
