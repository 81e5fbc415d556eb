"""Pancake sorting, and its lower bound."""
