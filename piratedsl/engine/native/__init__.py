"""Compiles a game to machine code with LLVM."""
