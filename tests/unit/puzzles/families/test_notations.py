"""Solutions are verified as their communities write them. What cannot be read is bad input."""

from itertools import product
from random import Random

import pytest

import plywave

pytestmark = pytest.mark.quick

TILES = "1 2 3\n0 4 6\n7 5 8\n"  # the hole goes right, down, right
JAM = "......\n...B..\nXX.B..\n......\n......\n......\n"
BLOCKS = {"kind": "blocks", "board": ["A2.", "..."], "goal": ["...", "..A"]}
YARD = "#######\n#@    #\n# $   #\n#   . #\n#     #\n#######\n"
TURNS = {"kind": "permutation", "metric": "quarter", "start": [3, 4, 1, 2]}
TURNS |= {"generators": {"R": "(1,2,3,4)", "U": "(1,2)"}}
PEGS = {"kind": "peg", "board": ["oo.", "..o", "..."]}
JUGS = {"kind": "jugs", "capacities": [3, 5], "goal": 2}
PANCAKES = {"kind": "pancake", "stack": [3, 1, 2]}

# A puzzle, the cost of the moves, and ways to write them.
SOLVED = [
    (TILES, 3, "RDR", "r d r", "right, down, right", "['Right', 'Down', 'Right']", "4 5 8"),
    (TILES, 3, "4l 5u 8l", "4 left, 5 up, 8 left", "LUL", "\u2192\u2193\u2192"),
    (TILES, 3, "Solution: right -> down -> right", "1. Right\n2. Down\n3. Right"),
    (TILES, 3, "1) R 2) D 3) R", "1 R\n2 D\n3 R", "3\nRDR", "Moves: 3\n4 5 8", "458"),
    (TILES, 3, "Moves: 4\n5\n8", "Moves: 3\n4\n5\n8", "Solution 2: RDR"),
    ("hanoi:3x2", 3, "disk 0 from A to B, disk 1 from A to C, disk 0 from B to C"),
    (TILES, 5, "R2LDR"),
    (JAM, 2, "B-1 X+4", "B,-1 X,4", "car,move\nB,-1\nX,4", "B up 1, X right 4", "b-up x4"),
    (JAM, 2, "BU1 XR4", "B -1\nX 4", "Move 1: B up\nMove 2: X right 4", "[('B', -1), ('X', 4)]"),
    (JAM, 2, "BU1 XR6", "B- X+4 X+2"),
    (JAM, 2, "B-1 X+4\nSteps: 5", "B-1 X+4\nSteps: 2", "Steps: 5\nBU1 XR6"),
    (BLOCKS | {"metric": "move"}, 1, "Adrr\nSteps: 3"),
    (BLOCKS, 3, "Adrr", "Ad Ar2", "A down, A right 2", "A d A r A r"),
    (BLOCKS, 4, "A down 2 right A right right"),
    (YARD, 3, "dRRurD", "d2Ru*rD", "d 2(R) ur\nD", "Solution: d2(1(R))urD"),
    (YARD, 3, "Moves: 6\ndRRurD", "Solution/Moves\ndRRurD", "Solution 6/3\ndRRurD"),
    (TURNS, 2, "R R", "R2", "R^-2", "R' R\u2019", "R*R", "(R)2", "RR"),
    (TURNS, 6, "(U R)^-1 U R R2"),
    (TURNS | {"metric": "half"}, 1, "R2", "R2'", "R^6"),
    ("hanoi:3x2", 3, "AB AC BC", "A->B, A->C, B->C", "1 to 2, 1 to 3, 2 to 3", "12 13 23"),
    ("hanoi:3x2", 3, "[(0, 1), (0, 2), (1, 2)]"),
    ("hanoi:3x2", 3, "Move disk 1 from peg 1 to peg 2. Move disk 2 from 1 to 3. Disk 1: 2 to 3."),
    ("hanoi:3x2", 3, "1. Move disk 1 from 1 to 2.\n2. Move disk 2 from 1 to 3.\n3. 2 to 3."),
    ("hanoi:3x2", 3, "Left -> Middle, left to right\nMove disc 1 from the middle peg to Right"),
    ("hanoi:3x2", 3, "1: A->B, 2: A->C, 1: B->C", "[(1, 'A', 'B'), (2, 'A', 'C'), (1, 'B', 'C')]"),
    ("hanoi:3x2", 3, "AB AC BC\nTotal moves: 3", "Solution (3 moves): AB AC BC"),
    ("hanoi:3x2", 3, "3\n1 2\n1 3\n2 3", "AB AC BC\nTotal number of moves: 3"),
    ("hanoi:3x2", 3, "Solution for 2 disks:\nAB AC BC"),
    ("hanoi:3x1", 1, "Move disk 1 from rod A to rod C"),
    (PANCAKES, 2, "f3 f2", "3, 2", "flip 3, flip(2)"),
    (PEGS, 2, "a1-c1 c1-c3", "a1c1, C1->C3", "a1-c1-c3"),
    (JUGS, 2, "fill-B B-A", "Fill B, pour B into A", "fill(B) B->A"),
]


@pytest.mark.parametrize(
    ("puzzle", "cost", "moves"),
    [(puzzle, cost, moves) for puzzle, cost, *ways in SOLVED for moves in ways],
)
def test_a_solution_as_people_write_it(puzzle, cost, moves):
    verdict = plywave.verify(puzzle, moves)
    assert (verdict.solved, verdict.cost) == (True, cost), verdict


def test_the_verdict_says_whose_directions_they_are():
    assert "the hole goes" in plywave.verify(TILES, "RDR").note
    assert "the tile goes" in plywave.verify(TILES, "LUL").note


@pytest.mark.parametrize(
    ("puzzle", "moves", "legal"),
    [
        (TILES, "RDD", 2),
        (TILES, "3\n4\n5\n8", 0),
        (JAM, "X,4", 0),
        (JAM, "B-1 X+7", 1),
        (JAM, "B+4", 0),
        (YARD, "2(u)", 0),
        (TURNS | {"metric": "given"}, "R R'", 1),
        (PEGS, "a1-c1-a1", 1),
        ("hanoi:3x2", "Move disk 1 from A to B\nMove disk 1 from A to C", 1),
        (TILES, "4: left, 7: up", 1),
        (YARD, "dRrurD", 2),
        (YARD, "DRRurD", 0),
    ],
)
def test_a_move_that_can_be_read_may_still_be_illegal(puzzle, moves, legal):
    verdict = plywave.verify(puzzle, moves)
    assert (verdict.solved, verdict.legal_moves, bool(verdict.illegal_move)) == (False, legal, True)


@pytest.mark.parametrize(
    ("puzzle", "moves"),
    [
        (TILES, "Moves: 4\nRDR"),
        (TILES, "RDR\n2 moves"),
        (TILES, "Moves (4): RDR"),
        (JAM, "B-1 X+4\nSteps: 6"),
        (JAM, "B-1 X+4\nMoves: 5"),
        (YARD, "Solution (pushes 2, moves 6):\ndRRurD"),
        (TILES, "Solution (5 moves): RDR"),
        (TILES, "rank 0, 2 moves: 4l 5u 8l"),
        (YARD, "Moves: 3\ndRRurD"),
        ("hanoi:3x2", "Solution for 3 disks:\nAB AC BC"),
        (YARD, "Solution 6/2\ndRRurD"),
    ],
)
def test_a_stated_count_is_checked(puzzle, moves):
    verdict = plywave.verify(puzzle, moves)
    assert (verdict.solved, "the text gives" in verdict.problem) == (False, True)


def test_a_direction_that_is_called_the_holes_is_never_the_tiles():
    assert plywave.verify(TILES, "LUL").solved
    assert plywave.verify(TILES, "blank right, blank down, hole right").solved
    assert not plywave.verify(TILES, "blank left, blank up, hole left").solved


def turned(stickers, moves):
    """A cube as the colour at each corner and side, after turns of any of its six faces."""
    axes = {"R": (0, 1), "L": (0, -1), "U": (1, 1), "D": (1, -1), "F": (2, 1), "B": (2, -1)}
    for move in moves:
        axis, side = axes[move[0]]

        def clockwise(point, a=(axis + 1) % 3, b=(axis + 2) % 3, side=side):
            return tuple(
                {a: side * point[b], b: -side * point[a]}.get(n, point[n]) for n in range(3)
            )

        for _ in range({"": 1, "2": 2, "'": 3}[move[1:]]):
            stickers = {
                (tuple(map(clockwise, at)) if at[0][axis] == side else at): colour
                for at, colour in stickers.items()
            }
    return stickers


@pytest.mark.parametrize("seed", range(4))
def test_a_cube_scrambled_on_all_faces_is_solved_as_it_is_held(seed):
    random = Random(seed)
    scramble = [random.choice("LDBLDBURF") + random.choice(["", "2", "'"]) for _ in range(5)]
    solved = {
        (corner, side): side
        for corner in product((-1, 1), repeat=3)
        for side in [(corner[0], 0, 0), (0, corner[1], 0), (0, 0, corner[2])]
    }
    moves = plywave.solve("cube2", scramble=" ".join(scramble)).solution().moves
    end = turned(solved, scramble + moves)
    assert len({(side, colour) for (_, side), colour in end.items()}) == 6
    undone = [move[0] + {"": "'", "2": "2", "'": ""}[move[1:]] for move in reversed(scramble)]
    assert plywave.verify("cube2", undone, scramble=" ".join(scramble)).solved


@pytest.mark.parametrize(
    ("puzzle", "moves", "phrase"),
    [
        (TILES, "RD sideways", "move 3, 'sideways', is not a move like"),
        (JAM, "X+4 B*2", "'B*2'"),
        (BLOCKS, "Ad Ax", "'Ax'"),
        (YARD, "dRx", "'dRx'"),
        (YARD, "2(dR", "never closed"),
        (YARD, "[rr]d", "reverse"),
        (YARD, "999(999(999(lr)))", "too large"),
        (TURNS, "r", "wide turn"),
        (TURNS, "[R, U]", "commutator"),
        (TURNS, "R [R U: R]", "conjugate"),
        ("hanoi:3x2", "Step 1: AB\nStep 3: AC", "'Step'"),
        (TURNS, "R F", "'F', is not a move like R, R', U"),
        (TURNS, "(((R)999)999)999", "too many moves"),
        ("hanoi:3x2", "A-B onwards", "'onwards'"),
        (PANCAKES, "top", "'top'"),
        (PANCAKES, "3 2 0", "'0'"),
        (TILES, "(1,1) (2,1) (2,2)", "looks like a square"),
        (PEGS, "a1", "'a1'"),
        (JUGS, "drink A", "'drink'"),
        ("zurg", "buzz&woody", "'buzz&woody'"),
    ],
)
def test_moves_that_cannot_be_read_are_bad_input(puzzle, moves, phrase):
    with pytest.raises(plywave.InputError) as refusal:
        plywave.verify(puzzle, moves)
    assert phrase in str(refusal.value)


def test_the_command_exits_with_2_for_them(cli):
    ran = cli("verify", "pancake:3", "top")
    assert (ran.status, ran.out, "cannot be read" in ran.err) == (2, "", True)
