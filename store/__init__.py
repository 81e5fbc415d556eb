"""Sets of states: compressed pages, set operations, and the places that hold them.

`codecs` and `ops` may import `backends`, and all three may import `index`, `rows` and `errors`.
"""
