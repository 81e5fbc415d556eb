"""Positions and solutions as shapes, and those as SVG and GIF."""
