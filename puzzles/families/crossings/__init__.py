"""Puzzles in which a group must get from one bank to the other."""
