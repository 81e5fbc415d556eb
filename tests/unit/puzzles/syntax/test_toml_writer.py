"""Written files are easy to read, and read back as they were."""

import json
import tomllib

from hypothesis import given
from hypothesis import strategies as st

from plywave.puzzles.syntax.text import MAX_LINE
from plywave.puzzles.syntax.toml_writer import to_toml

TEXTS = st.text("ab #.\n\t\"'\\é\u200b", max_size=8)
VALUES = st.recursive(
    TEXTS | st.integers(-5, 10**18) | st.booleans(),
    lambda inner: st.lists(inner, max_size=6) | st.dictionaries(TEXTS, inner, max_size=4),
)


@given(VALUES, st.sampled_from(["", "puzzles"]))
def test_values_come_back_in_their_order(value, heading):
    keys = {"kind": "x", "value": value}
    read = tomllib.loads(to_toml(keys, heading))
    assert json.dumps(read) == json.dumps({heading: [keys]} if heading else keys)


def test_a_grid_has_a_line_for_each_row_and_a_short_list_has_one():
    written = to_toml({"board": "AB\n.C\n", "stack": [2, 1], "times": {"rex": 20}})
    assert written == 'board = """\nAB\n.C\n"""\nstack = [2, 1]\n\n[times]\nrex = 20\n'


def test_no_line_is_too_long_to_read_back():
    long = list(range(1000))
    keys = {"start": [long, []], "generators": {"R": {"permutation": long, "twist": long}}}
    assert tomllib.loads(written := to_toml(keys)) == keys
    assert max(map(len, written.splitlines())) < MAX_LINE / 10
