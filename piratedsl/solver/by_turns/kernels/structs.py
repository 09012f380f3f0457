"""The records that Python and the native loops of the solver by turns share."""

from enum import auto

from piratedsl.codegen.structs import Fields

LANES = 8  # positions that go through a graph side by side
NO_DICE_PART = NO_TEMPLATE = -1
OVERFLOWS = 1  # in place of a site's number


class Tables(Fields):
    """The templates, and the graph of the positions between turns."""

    CODE = auto()  # 32-bit: each `Pass` and `Template`, one after another
    CODE_USED = auto()
    DATA = auto()  # 64-bit: their chances, gains and effects
    DATA_USED = auto()
    TEMPLATE_OF = auto()  # by position: its place in CODE, or NO_TEMPLATE where the game is over
    EDGE_AT = auto()
    EDGES = auto()  # for each exit of a position's template, the position that follows
    GAINS = auto()  # by edge, what is paid between the turns; or 0 if nothing ever is
    IS_ADDED_TO = auto()  # by word
    SIGN = auto()
    LOOP_OF = auto()  # by position: the number of the loop that it is in, or -1
    MOVED_IN = auto()  # by loop: the last sweep in which a value of it moved
    VALUES = auto()
    TURN_COST = auto()  # by block, as a double


class Pass(Fields):
    """The backward pass over a graph. The steps of its leaves follow, and then the other steps.

    Each of those is its number, its role, a count, and that many steps that it links to.
    """

    WEIGHTS = auto()  # where in DATA the chances of its links start
    LEAF_COUNT = auto()
    ORDER_COUNT = auto()


class Template(Fields):
    """A turn. The tail's `Pass` follows, whose leaves are the exits.

    In DATA are the exits' gains, and then their effects: a count, and pairs of a word and what
    is added to it.
    """

    DICE_PART = auto()  # the place of its `Pass`, or NO_DICE_PART
    FIRST_SEAT = auto()
    ROOT = auto()  # a step of the dice part if there is one, or else of the tail
    BLOCK = auto()
    EXITS = auto()  # the place in DATA
    SEEDS = auto()  # the place in CODE of the tail's step for each leaf of the dice part
