"""Type-checks expressions and lowers them to `ir` expressions."""
