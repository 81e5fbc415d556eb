"""Puzzles and scrambles for twsearch. The positions are worked out by hand from its conventions."""

import pytest

import plywave
from plywave.formats import sources

pytestmark = pytest.mark.quick

WHEELS = """\
# Three that turn, and three that do not.
Name Wheels
Set BIG 3 3
Set SMALL 3 1

Solved
BIG
1 2 3
0 0 0
SMALL
1 1 4
End

Move A
BIG
2 3 1
1 2 0
End

Move B
BIG
2 1 3
SMALL
3 2 1
End
"""
AFTER_A = "BIG:2+2 BIG:3 BIG:1+1 SMALL:1 SMALL:1 SMALL:4"


def start_of(text, **options):
    return " ".join(map(str, sources.load(text, **options).start))


def test_a_move_lists_each_twist_at_the_place_that_its_piece_leaves():
    assert start_of(WHEELS, scramble="A") == AFTER_A
    newer = WHEELS.replace("Move A\nBIG\n2 3 1\n1 2 0", "MoveTransformation A\nBIG\n1 2 0\n2 0 1")
    assert start_of(newer, scramble="A") == AFTER_A


def test_every_power_is_one_move_and_like_pieces_are_one():
    job = plywave.solve(WHEELS, scramble="B A2")
    assert (job.name, job.metric, job.solution().moves) == ("Wheels", "half", ["A", "B"])
    assert plywave.explore(WHEELS, moves="B").states == 2
    assert plywave.solve(WHEELS.replace("1 1 4", "1 4 1"), scramble="B").start.rows == [
        "BIG:2 BIG:1 BIG:3 SMALL:1 SMALL:4 SMALL:1"
    ]


def test_a_question_mark_is_a_twist_that_does_not_matter():
    text = WHEELS.replace("0 0 0", "? 0 ?")
    assert start_of(text, scramble="A") == AFTER_A.replace("1+1", "1")
    assert plywave.explore(WHEELS.replace("0 0 0", "? ? ?")).states == 6


def test_a_rotation_serves_scrambles_and_is_no_move_unless_it_is_asked_for():
    text = WHEELS.replace("Move B", "Move Bv")
    job = plywave.solve(text, scramble="Bv Bv' A")
    assert (job.solution().moves, "rotations" in job.note) == (["A'"], True)
    assert plywave.solve(text, scramble="Bv").solved is False
    assert plywave.solve(text, scramble="Bv", moves="A,Bv").solution().moves == ["Bv"]


SCRAMBLES = """\
Scramble one-based
BIG
2 3 1
2 0 1
End
ScrambleState zero-based
BIG
1 2 0
2 0 1
SMALL
0 0 3
End
ScrambleAlg moves
  B B
  A
End
"""


def test_scrambles_are_a_batch_beside_their_puzzle_or_after_it(tmp_path):
    (tmp_path / "wheels.tws").write_text(WHEELS)
    (tmp_path / "three.scr").write_bytes(SCRAMBLES.replace("\n", "\r\n").encode("utf-8-sig"))
    beside = plywave.solve_many("wheels.tws", scrambles="three.scr")
    assert [one.source for one in beside] == [f"three.scr, line {n}" for n in (1, 6, 13)]
    for results in (beside, plywave.solve_many(WHEELS + SCRAMBLES)):
        assert [one.job.name for one in results] == ["one-based", "zero-based", "moves"]
        assert [one.job.start.rows for one in results] == [[AFTER_A]] * 3


def test_a_bad_scramble_spoils_no_other():
    text = SCRAMBLES.replace("0 0 3", "0 3 3").replace("2 0 1", "2 ? 1", 1)
    first, second, third = plywave.solve_many(WHEELS, scrambles=text)
    assert "line 2: a twist may be '?' only" in first.error
    assert "line 10: these are not the pieces that SMALL has" in second.error
    assert third.job.cost == 1
    first, _, third = plywave.solve_many("cube3", scrambles=SCRAMBLES.replace("  A", "U"))
    assert ("must be a .tws file" in first.error, third.job.cost) == (True, 2)


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        ("Move B", "Illegal BIG 1 2\nMove B", "line 20: Illegal is not read"),
        ("Move B", "MoveSequence C A A\nMove B", "line 20: MoveSequence is not read"),
        ("Move B", "MoveAlias C A\nMove B", "MoveAlias is not read"),
        ("Move B", "Ignore\nBIG\n1 0 0\nEnd\nMove B", "Ignore is not read"),
        ("Name", "Slack 2\nName", "line 2: Slack is not read"),
        ("Move B", "Mvoe B", "line 20: unknown keyword 'Mvoe'"),
        ("Move B", "Move A", "line 20: a Move needs a name"),
        ("1 2 0\nEnd", "1 2 0", "line 14: this Move has no End"),
        ("1 2 0", "1 3 0", "line 17: '3' is not a number from 0 to 2"),
        ("2 3 1", "1 2 0", "line 16: '0' is not a number from 1"),
        ("2 3 1", "2 3", "line 16: 2 numbers, where the set has 3"),
        ("2 3 1", "2 3 3", "must list each place of BIG once"),
        ("1 2 0", "1 ? 0", "have no '?'"),
        ("1 2 0", "1 2 0\n0 0 0", "line 18: these numbers need the name"),
        ("SMALL\n3", "SMAL\n3", "line 23: unknown set 'SMAL'"),
        ("1 2 3\n0 0 0", "1 1 3\n? 0 0", "all or none"),
        ("SMALL 3 1", "SMALL 254 1", "line 4: too many pieces; the limit is 256"),
        ("SMALL 3 1", "SMALL 3 17", "the limit is 16"),
        ("SMALL 3 1", "SMALL 3", "line 4: a Set has a name"),
        ("SMALL 3 1", "BIG 3 1", "a second Set BIG"),
        (WHEELS, SCRAMBLES, "give them with --scrambles"),
    ],
)
def test_what_is_not_read_is_refused_by_name(old, new, phrase):
    with pytest.raises(plywave.InputError) as refusal:
        sources.load(WHEELS.replace(old, new))
    assert phrase in str(refusal.value)
