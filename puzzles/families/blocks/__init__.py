"""Sliding blocks, and their variants Rush Hour and GNOME Klotski."""
