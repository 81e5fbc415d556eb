"""Old import path."""

# TEMPORARY: this whole file
from plywave.puzzles.syntax.text import clean_lines as clean_lines
from plywave.puzzles.syntax.text import read_text as read_text
