"""The puzzle protocol, the families, their files and the catalogue."""
