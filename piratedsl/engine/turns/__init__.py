"""The turn evaluator: what each action of a turn is worth, given what the turn's exits are worth.

An exit is a position in which the turn is over. `split` cuts a turn into a dice part, whose graph
is the same turn after turn and is kept, and a tail, which is worked out for the position in hand.
"""
