"""How puzzles are written: clean text, TOML, checked keys and grids."""
