"""Old import path."""

# TEMPORARY: this whole file
from plywave.puzzles.model import canonical

Canon = canonical.Canonicaliser
ClassKernel = canonical.CanonicalKernel
canon_of = canonical.canonicaliser_of
