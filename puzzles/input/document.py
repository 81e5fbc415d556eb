"""Old import path."""

# TEMPORARY: this whole file
from plywave.puzzles.syntax.document import Document as Document
