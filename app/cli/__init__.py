"""The `plywave` command."""
