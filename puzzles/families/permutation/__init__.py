"""Puzzles given by generators, such as the 2x2x2 cube and TopSpin."""
