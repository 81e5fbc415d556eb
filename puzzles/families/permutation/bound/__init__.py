"""A lower bound for any permutation puzzle, by a pattern database that is chosen for it."""
