"""Games with secrets: masking a state for a seat, its history, and dealing the unknown afresh."""
