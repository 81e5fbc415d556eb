"""Compile a user's own functions so that a fault in them is an error, never a crash."""
