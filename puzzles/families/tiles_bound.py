"""Old import path."""

# TEMPORARY: this whole file
import sys

from plywave.puzzles.families.tiles import bound

sys.modules[__name__] = bound
