"""Sliding tiles, and their pattern databases."""
