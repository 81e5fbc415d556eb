"""Puzzles that users write in Python."""
