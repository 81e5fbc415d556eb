"""Sets of states: compressed pages, set operations, and the places that hold them."""
