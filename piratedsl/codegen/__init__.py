"""Writes LLVM IR, compiles it and caches the machine code. It knows nothing of games."""
