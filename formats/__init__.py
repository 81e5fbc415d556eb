"""Read puzzles and positions from what users write."""
