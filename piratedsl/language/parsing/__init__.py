"""Parses the text of a rule or an expression into a syntax tree, with Lark."""
