"""The solver's inner loops as LLVM IR. They are the same for every game."""
