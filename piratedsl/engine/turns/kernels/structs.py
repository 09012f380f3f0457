"""The structs that Python and the turn evaluator's native code share."""

from enum import IntEnum, auto

from piratedsl.codegen.structs import Fields


class GraphData(Fields):
    """The positions of a dice part or of a tail, and the steps that give them their values."""

    NODE_COUNT = auto()
    NODE_ROOM = auto()
    NODES = auto()  # a `Node` for each position
    STATES = auto()  # its words, with those that do not matter at 0
    INDEX = auto()  # a hash table of node numbers plus one
    INDEX_MASK = auto()
    EDGE_COUNT = auto()
    EDGE_ROOM = auto()
    EDGES = auto()  # node numbers, or FAILS
    BUDGET = auto()  # of nodes: no further round of rolls begins that would pass it
    MOST_ROLLS = auto()  # one after another
    IS_CUT = auto()
    IS_FULL = auto()  # the cut came from a lack of room
    FAILURE = auto()  # the number of a site at which some line of play fails, or 0
    HAS_LOOPS = auto()
    STEP_COUNT = auto()
    STEPS = auto()  # a `Step` for each distinct value. Number 0 is that of FAILS
    ORDER = auto()  # the steps with links, each after those that it needs, loops apart
    ORDER_COUNT = auto()
    LINKS = auto()  # step numbers
    WEIGHTS = auto()  # of the links
    LINK_COUNT = auto()
    LEAVES = auto()  # the nodes with no edges
    LEAF_COUNT = auto()
    ALIKE = auto()  # a hash table of steps, which merges those with the same links
    ALIKE_MASK = auto()
    VALUES = auto()  # for each step, a double for each lane
    FOLLOWERS = auto()  # how many are in use, then for decisions the step after each real move
    FOLLOWER_ROOM = auto()
    FIRST_SEAT = auto()  # the seat that a role of 0 stands for
    MARK = auto()  # steps marked with less than this are out of the turn's reach
    LAST_MARK = auto()


class Node(Fields):
    HASH = auto()
    ROLE = auto()
    FIRST = auto()  # of its edges
    EDGES = auto()
    WEIGHTS = auto()  # the address of its edges' chances
    FOLLOWERS = auto()  # its first, or 0
    STEP = auto()
    PARENT = auto()  # in the search that orders the nodes
    CURSOR = auto()  # the edges that this search has followed, plus one; FINISHED at the end
    IS_FORCED = auto()  # of a leaf of the dice part: play can come to it with no other choice


class Step(Fields):
    ROLE = auto()
    FIRST = auto()  # of its links. For a leaf, its node
    LINKS = auto()  # For a leaf, the tail's step that follows it, or its place among the exits
    MARK = auto()


class Turn(Fields):
    """The turn that is being evaluated."""

    POSITION = auto()
    ROOT = auto()  # the position as a node of the dice part would hold it
    KEY = auto()  # the hash of that
    CONTEXT = auto()  # the words of the position that the dice part leaves alone
    DICE_PART = auto()  # its `GraphData`, or 0 if the position lies in the tail
    TAIL = auto()
    ROOT_STEP = auto()
    ROOT_VALUES = auto()
    SEEDS = auto()  # the steps of the dice part's leaves that are within reach
    SEED_COUNT = auto()
    STACK = auto()
    WORTHS = auto()  # for each exit, a double for each lane
    RATINGS = auto()  # a double for each action
    THROWS = auto()  # by sides and count, the address of: how many, their chances, their bags
    WANTED = auto()  # the entry of THROWS that is missing
    MOVES = auto()  # the output of `advance` for a node
    CHILD_MOVES = auto()  # and for what follows it
    RANDOM = auto()
    REACHED = auto()  # the values of the leaf that a walk came to


class Status(IntEnum):
    DONE = 0
    NEEDS_THROWS = 1
    AT_CUT = 2
    ENDLESS = 3


class Place(IntEnum):
    """Where a position lies."""

    EXIT = 0
    TAIL = 1
    DICE_PART = 2


# The role of a node or a step. A decision has the number of its seat.
CHANCE, LEAF, PENDING, DEFERRED = -1, -2, -3, -4
FAILS = ABSENT = -1  # in place of a node: the rules fail or offer nothing; it was not found
FINISHED = -1
FIRST_INDEX_SIZE = 1 << 10
