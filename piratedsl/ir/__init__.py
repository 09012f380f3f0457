"""A checked game as basic blocks over integers: what engines run and solvers analyse."""
