"""Which characters of a level's text are squares within its border."""

import pytest

from plywave.puzzles.model.level_squares import find_squares

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("text", "floor", "inner", "doors", "gaps"),
    [
        ("#####/#a.##/#.b.X/#####", ".", "a.#.b.", "X", []),
        ("; The first/WWWW/Wa.W/WWWW/par: 3", ".", "a.", "", []),
        ("Intro/4 3/####/#a.#/####//####/#.b#/####", ".", "a..b", "", []),
        ("; First/; 2 of3/#######/#a...b#/#######", ".", "a...b", "", []),
        ("; two./a...b./......", ".", "a...b.......", "", []),
        ("Level1/######/#a..b#/######/par 12", ".", "a..b", "", []),
        ("Abcd/..../...X", ".", "Abcd.......X", "", []),
        ("123/456/78.", ".", "12345678.", "", []),
        ("a../.../..b", ".", "a.......b", "", []),
        ("  ###/### #/#a  #/#####", " ", " a  ", "", []),
        ("a  /   /  b", " ", "a       b", "", []),
        ("#####/#H.O#/#####//HO", ".", "H.O", "", []),
        ("# # # #/# a . #/# # # #", ".", "a.", "", [" "]),
        ("|r|.|/|g|r|", ".", "r.gr", "", ["||"]),
        ("+-+-+/|R|.|/+ +-+/|. r|/+-+-+", ".", "R..r", "", ["| ", " -"]),
    ],
)
def test_the_board_is_found_among_borders_captions_and_separators(text, floor, inner, doors, gaps):
    lines = text.split("/")
    found = find_squares(lines, floor)
    groups = found.inner, found.doors, *found.gaps
    assert ["".join(lines[r][c] for r, c in group) for group in groups] == [inner, doors, *gaps]
