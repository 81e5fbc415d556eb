"""Carry out plans: send their tasks, commit their levels, and recover from faults."""
