"""How states are written as pages of bytes."""
