"""A lower bound for sliding tiles, by additive pattern databases."""
