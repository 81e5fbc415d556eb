"""The twisty puzzles turn as real ones do, and read moves as cubers write them."""

from random import Random

import numpy as np
import pytest

import plywave
from plywave.formats import sources

from support.harness import sizes
from support.reference_cubes import MOVES, NORMALS, is_solved, turned, undone

pytestmark = pytest.mark.quick

SUNE = "R U R' U R U2 R'"


def random_moves(names, count, seed):
    random = Random(seed)
    return " ".join(random.choice(names) + random.choice(["", "2", "'"]) for _ in range(count))


@pytest.mark.parametrize(
    ("name", "metric", "levels"),
    [  # from Jaap Scherphuis's puzzle pages, and cube20.org
        ("pyraminx", None, [1, 8, 48, 288, 1728, 9896, 51808, 220111, 480467, 166276, 2457, 32]),
        ("skewb", None, [1, 8, 48, 288, 1728, 10248, 59304, 315198, 1225483, 1455856, 81028, 90]),
        ("cube3", "half", [1, 18, 243, 3240, 43239]),
        ("cube3", "quarter", [1, 12, 114, 1068, 10011]),
    ],
)
def test_published_levels(name, metric, levels):
    job = plywave.explore(name, metric=metric, budget=metric and len(levels) - 1)
    assert sizes(job) == levels


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("name", "moves", "count"),
    [
        ("pyraminx", "ULRB", 15),
        ("skewb", "ULRB", 15),
        ("cube2", "URFDLBxyz", 9),
        ("cube3", "URFDLB", 5),
        ("cube3", list(MOVES["cube3"]), 4),
    ],
)
def test_a_solution_solves_the_real_puzzle_as_it_is_held(name, moves, count, seed):
    scramble = random_moves(moves, count, seed)
    solution = " ".join(plywave.solve(name, scramble=scramble).solution().moves)
    assert not is_solved(turned(name, scramble))
    assert is_solved(turned(name, f"{scramble} {solution}"))


@pytest.mark.parametrize("seed", range(10))
def test_wide_turns_slices_and_rotations_are_verified(seed):
    scramble = random_moves(list(MOVES["cube3"]), 30, seed)
    assert plywave.verify("cube3", undone(scramble), scramble=scramble).solved
    assert not plywave.verify("cube3", f"M2 {undone(scramble)}", scramble=scramble).solved


def test_a_slice_counts_as_two_face_turns_and_a_rotation_as_none():
    assert plywave.verify("cube3", "y M2 U M2 U2 M2 U M2").cost == 11


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("(R U R\u2019 U\u2019)2 F2'", "R U R' U' R U R' U' F2"),
        ("RUR'U2", "R U R' U2"),
        ("R U // the pair\nF", "R U F"),
        ("R3 (U F)'", "R' F' U'"),
    ],
)
def test_scrambles_as_they_are_written(written, plain):
    starts = [sources.load("cube3", scramble=one).start for one in (written, plain, "")]
    assert starts[0] == starts[1] != starts[2]


def test_the_tips_of_a_pyraminx_are_left_out_with_a_note():
    job = plywave.solve("pyraminx", scramble="U L' u l' r b")
    assert (job.solution().moves, "no tips" in job.note) == (["L", "U'"], True)
    assert plywave.verify("pyraminx", "b' L U' u'", scramble="U L' u b").solved
    assert not plywave.verify("pyraminx", "L u'", scramble="U L'").solved


@pytest.mark.parametrize(
    ("name", "options", "phrase"),
    [
        ("skewb", {"scramble": "R F"}, "unknown move 'F'; choose from U, L, R, B"),
        ("skewb", {"scramble": "R r'"}, "not in the WCA's notation"),
        ("pyraminx", {"scramble": "Uw"}, "unknown move 'Uw'"),
        ("cube2", {"scramble": "r"}, "wide turn"),
        ("cube3", {"scramble": "R 3Rw"}, "unknown move '3Rw'"),
        ("cube3", {"scramble": "R m"}, "unknown move 'm'"),
        ("cube3", {"scramble": "[R, U]"}, "commutator"),
        ("cube3", {"scramble": "(R U"}, "never closed"),
        ("cube3", {"scramble": "((R U)999)400"}, "the limit is 200,000 moves"),
        ("cube3", {"moves": "U,M"}, "'M' is no generator; choose from U, R, F, D, L, B"),
        ("cube3", {"moves": " "}, "names none of"),
        ("cube3", {"moves": "U,R4"}, "moves nothing"),
        ("cube3", {"moves": "U,R2", "metric": "quarter"}, "only in the metric 'half'"),
        ("cube3:3", {}, "takes no size"),
        ("zurg", {"moves": "U"}, "no choice of moves"),
    ],
)
def test_what_cannot_be_read_is_refused(name, options, phrase):
    with pytest.raises(plywave.InputError) as refusal:
        plywave.solve(name, **options)
    assert phrase in str(refusal.value)


def test_a_cube_that_is_not_solved_cannot_be_turned_whole():
    text = plywave.solve("cube3", scramble="R").start.to_puzzle()
    assert plywave.solve(text, scramble="x U x'").solution().moves == ["F'", "R'"]
    with pytest.raises(plywave.InputError, match="turns the whole cube"):
        plywave.solve(text, scramble="x U")


def test_only_the_chosen_moves_are_used(cli):
    scramble = "F R U R' U' F' F U R U' R' F' " + SUNE  # its turns of F cancel
    status, out, _ = cli("solve", "cube3", "--moves", "R,U", "--scramble", scramble)
    assert (status, "7 moves: R U2 R' U' R U' R'" in out) == (0, True)
    assert plywave.solve("cube3", moves=["U", "R"], scramble=SUNE).answered_from == 1
    assert plywave.get_job(1).start.to_svg() == (
        plywave.solve("cube3", scramble=SUNE, budget=0).start.to_svg()
    )
    status, out, _ = cli("verify", "cube3", "--moves", "U R", "--scramble", "F2", "F2")
    assert (status, "'F2', is not among the moves" in out) == (1, True)
    assert not plywave.verify("cube3", "F'", scramble="F", only_moves="U,R").solved
    assert "no moves by U and R" in plywave.solve("cube3", moves="<R,U>", scramble="F").message


@pytest.mark.parametrize(
    ("name", "moves", "positions"),
    [("cube2", "U,R", 29_160), ("cube3", "U2,R2", 12), ("cube3", "U2,R2,F2", 2592)],
)
def test_published_subgroups(name, moves, positions):
    assert plywave.explore(name, moves=moves).states == positions


def test_a_cube_is_shown_unfolded_and_read_back(cli):
    assert cli("solve", "cube3", "--scramble", "R").status == 0
    net = "   WWG\n" * 3 + "OOOGGYRRRWBB\n" * 3 + "   YYB\n" * 3
    assert net in cli("show", 1).out
    job = plywave.explore("cube3", moves="U2,R2", keep=True)
    for board in job.positions():
        assert job.hint(str(board)).board == job.hint(board.rows[0]).board == board
    with pytest.raises(plywave.InputError, match="the place ULB cannot have the stickers YOB"):
        job.hint(net.replace("W", "Y", 1))


@pytest.mark.parametrize("name", ["cube2", "cube3"])
def test_every_sticker_is_drawn_where_it_is(name):
    scramble, size = random_moves("URF" if name == "cube2" else "URFDLB", 30, 0), int(name[-1])
    board = plywave.solve(name, scramble=scramble, budget=0).start
    # For each face: its place in the net, and the faces to its right and below it there.
    faces = {"U": "10RF", "L": "01FD", "F": "11RD", "R": "21BD", "B": "31LD", "D": "12RB"}
    lines, colours = str(board).splitlines(), dict(zip("ULFRBD", "WOGRBY", strict=True))
    for (point, normal), home in turned(name, scramble).items():
        across, down, *ways = next(faces[face] for face in faces if NORMALS[face] == normal)
        x, y = ((np.dot(point, NORMALS[way]) + 1) * (size - 1) // 2 for way in ways)
        assert lines[size * int(down) + y][size * int(across) + x] == colours[home]
    assert len(board.puzzle.scene(board.position).pieces) == 6 * size**2
    assert board.puzzle.drawn_fields(lines) == {"start": board.rows[0].split()}


def test_a_position_for_a_hint_may_use_any_move():
    job = plywave.explore("cube2", moves="U,R", keep=True)
    assert job.hint("R F F' U").moves == ["U'"]
    assert job.hint("R2", after="U").distance == 2
    assert job.hint("(R U)2").distance == 4
    assert job.hint("F").status == "unreachable"
    with pytest.raises(plywave.InputError, match="not among the moves"):
        job.hint(after="F")
    with pytest.raises(plywave.InputError, match="unknown move 'Q'"):
        job.hint("R Q")
    with pytest.raises(plywave.InputError, match="the same pieces"):  # though each could be moves
        job.hint("URF UFL ULB UBR DFR DLF DBR")
