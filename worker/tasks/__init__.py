"""The tasks, as plain functions."""
