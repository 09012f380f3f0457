"""Exact odds of an expression over rolled dice, found die by die, without listing handfuls.

`translation` turns code into a formula, in which `formulas` reduces whatever looks at dice to
readings. `distributions` splits a formula into independent parts, and `counting` counts the throws
that give each value of the readings.
"""
