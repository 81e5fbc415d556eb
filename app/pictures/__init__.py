"""Positions, solutions and levels as pictures."""
