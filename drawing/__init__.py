"""Pictures out: a puzzle's scenes as SVG, GIF and sheets to print, and charts of a job's levels."""
