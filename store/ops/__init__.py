"""Set operations on sorted states."""
