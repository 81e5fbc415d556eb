"""The censuses of Rush Hour and of sliding blocks."""
