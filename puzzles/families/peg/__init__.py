"""Peg solitaire, with its kernels and its coordinates."""
