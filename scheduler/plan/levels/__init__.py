"""The level formats."""
