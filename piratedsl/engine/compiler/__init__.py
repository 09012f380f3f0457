"""Translates a game's blocks to LLVM IR, for the native engine and the solvers."""
