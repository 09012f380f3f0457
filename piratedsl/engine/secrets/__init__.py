"""Games with secrets: masking a state for a seat, and reading its history."""
