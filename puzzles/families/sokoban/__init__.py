"""Sokoban, with its kernels and its lower bound."""
