"""The Tower of Hanoi, with its coordinates."""
