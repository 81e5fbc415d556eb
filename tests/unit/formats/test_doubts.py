"""A file with two readings, or with something left over, is refused; an option may settle it."""

import json

import pytest

import plywave
from plywave.formats import readers, sources
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families import from_definition

from support import reference
from support.written_forms import lines

pytestmark = pytest.mark.quick

EIGHT = [2, 0, 3, 1, 5, 6, 4, 7, 8]
START, GOAL = "2 0 3\n1 5 6\n4 7 8\n", "2 5 3\n1 7 6\n4 8 0\n"  # three moves apart
JAM = lines(["..BB..", "....C.", "AA..C.", ".DDD..", "......", "......"])
JAM_LINE = "".join(JAM.split())
FRAMED = lines(["+------+", *(f"|{row}|" for row in JAM.split()), "+---- -+"])
YARD = lines(["######", "#@$ .#", "# $ .#", "######"])
KLOTSKI = ["BAAC", "BAAC", "DEEF", "DGHF", "I..J"]
MOVED = ["BAAC", "BAAC", "DEEF", "DH.F", "IG.J"]
SOLVED = ["DEEF", "DGHF", "I..J", "BAAC", "BAAC"]
PEGS = "-1 0 -1\n1 1 0\n-1 0 -1\n"
TURN = {"permutation": [1, 0]}
KPUZZLE = {
    "orbits": [{"orbitName": "A", "numPieces": 2, "numOrientations": 1}],
    "defaultPattern": {"A": {"pieces": [0, 1]}},
    "moves": {"U": {"A": TURN}},
}
BLOCKS = [{"shape": [1, 1], "position": [4, 0]}, {"shape": [2, 2], "position": [0, 0]}]


def toml(kind, board, more=""):
    return f'kind = "{kind}"\nboard = """\n{board.strip()}\n"""\n{more}'


def blocks(board):
    return toml("blocks", board, 'goal = "...\\n..A"')


# A text, the line at fault, and words that the message must have.
REFUSED = {
    "tiles, then a goal": (f"{START}\n{GOAL}", 5, "--second goal or --second puzzle"),
    "with no gap": (START + GOAL, 4, "--second"),
    "on two lines": ("203156478\n253176480", 2, "--second"),
    "on one line": ("203156478,253176480\n203156478,123456780", 1, "--second"),
    "a start and another": (f"Start\n{START}\nZiel\n{GOAL}", 7, "--second"),
    "titled, but in order": (f"Anfang\n{START}\nZiel\n1 2 3\n4 5 6\n7 8 0", 7, "--second"),
    "Klotski, then a goal": (lines([*KLOTSKI, "", *MOVED]), 7, "--second"),
    "titles in another language": (f"Estado inicial\n{START}\nObjetivo\n{GOAL}", 7, "--second"),
    "initials as titles": (f"S:\n{START}\nG:\n{GOAL}", 7, "--second"),
    "two names": ("a = [[1, 2], [3, 0]]\nb = [[1, 2], [0, 3]]", 2, "--second"),
    "two boards to a title": (
        f"A 1\n{START}\n{GOAL}\nA 2\n{GOAL}\n{START}".replace("A", "Case"),
        6,
        "--second",
    ),
    "a count of pairs": (f"2\n{START}\n{GOAL}\n{GOAL}\n{START}", 1, "--second goal"),
    "a wrong count of boards": (f"3\n{JAM}\n{JAM}", 1, "count of the boards, 2"),
    "named layouts, one solved": (lines(["Vorher", *KLOTSKI, "Nachher", *SOLVED]), 8, "--second"),
    "pegs, then a goal": (f"{PEGS}\n{PEGS.replace('1 1 0', '0 0 1')}", 5, "--second"),
    "full pegs, then a goal": (f"{PEGS.replace('0', '1')}\n{PEGS}", 5, "--second"),
    "gaps in a board of pegs": ("-1 0 -1\n1 1 0\n\n1 0 1\n1 1 1\n-1 0 -1", 4, "close the gap"),
    "a list that lacks a tile": ("[\n[5, 2],\n[1, 3, 4],\n[6, 7, 8]\n]", 2, "ragged"),
    "a number among cars": ("0 2 h 2\n7\n2 0 v 3\n5 1 v 3", 2, "needs 4 values"),
    "a slip in a column of goals": (
        "start,goal\n203156478,25317#480\n203156478,253176480",
        2,
        "must be square",
    ),
    "cars, then their goal": (f"{JAM}\n{JAM.replace('AA..C.', '....AA')}", 8, "no goal but"),
    **{
        line: (f"{JAM}{line}", 7, "is a setting")
        for line in (
            "Goal: blank first",
            "exit=(4,5)",
            "exit row 4",
            "Exit is on the left",
            "The exit is on the left",
            "max moves 5",
            "step",
            "goal car D",
            "walls: (0,0) (1,1)",
            "escapePoint: [0, 0]",
            "steps: true",
            "Move cost: per cell",
            "Metric\uff1astep",
            '{"metric": "step"}',
        )
    },
    "a column of settings": (f"board,red\n{JAM_LINE},D", 1, "is a setting"),
    "a fourth column": (f"2 {JAM_LINE} 90 4", 1, "'4' is more than"),
    "a column with no heading": (f"id,board,cost\n1,{JAM_LINE},2,0.5", 2, "'0.5' is more than"),
    "a metric as a name": (f"{JAM_LINE} step", 1, "expected one board"),
    "a metric after a code": ("1A9BF0C step", 1, "only a name"),
    "a row as a name": (f"{JAM_LINE} EE....", 1, "expected one board"),
    "a gap under the cars": (FRAMED, 8, "may be the exit"),
    "an exit apart from its grid": (f"{JAM}\n    v", 8, "must touch"),
    "cars as digits": ("000000\n000200\n110200\n000000\n033000\n000000", 3, "no red car"),
    "a slip in a grid like codes": ("00B000\n00B00C\nAAB00C\n000000\n0DD000\n000001", 6, "car '1'"),
    "a word for the hole": ("1 2 3\n4 5 6\nempty 7 8", 3, "'empty' is not a tile"),
    "a hole from a data frame": ("1,2,3\n4,5,6\nNaN,7,8", 3, "'NaN' is not a tile"),
    "tiles in hex digits": ("1234\n5678\n9AB0\nDEFC", 3, ""),
    "a goal that lacks a digit": ("203156478 -> 12380476", 1, "must be square"),
    "the same with no arrow": ("203156478 12380476", 1, "--second"),
    "tiles or a cycle": ("(2,9,3,1,5,6,4,7,8)", 1, "tiles or --format generators"),
    "pancakes or tiles": ("3 1 4 2", 1, "no form"),
    "a generator or a start": ("a = [1, 2, 0]\npuzzle = [2, 1, 0]", 2, "or a position"),
    "a limit on a level": (f"Max pushes: 1\n{YARD}", 1, "is a setting"),
    "a goal as a remark": ("203156478 spiral", 1, "is a setting"),
    "named weights": (f"w=3 w=7\n{YARD}", 1, "is a setting"),
    "a spare row of cars": (f"{JAM}FFGGHH", 7, "must be square"),
    "a car after the full stop": ("Jam\n6\n0 2 h 2\n.\n3 5 h 2", 5, "neither a title nor"),
    "X off an empty middle": (JAM.replace("AA", "..").replace("D", "X"), 4, "mark its exit"),
    "a drawn wall": (blocks("A\u2588\u2588\n..."), 3, "unknown mark"),
    "a triangle on its tip": (toml("peg", "oooo\nooo\noo\n."), 3, "square or triangular"),
    "-1 for the holes": ("0 -1 0\n-1 1 -1\n-1 1 -1\n0 -1 0", 1, "do not all touch"),
    "dots around a cross": (toml("peg", ".....\n..o..\n.ooo.\n..o..\n....."), 3, "corners"),
    "a slip among pegs": (PEGS + "-1 1 -l", 4, "has 4 cells"),
    "a generator in words": ("a := (1,2,3);\nb is 1,2", 2, "neither a generator"),
    "a goal alone": (f"Goal\n{GOAL}", 2, "no start"),
    "a goal for cars": (f"{JAM}Goal\n{JAM}", 8, "no goal but its exit"),
    "tiles or generators": (f"a = {EIGHT}\nb = {EIGHT[::-1]}", 1, "tiles or --format generators"),
    "an index or a cost": ("2 0 3 1 5 6 4 7 8 2", 1, "in brackets"),
    "headings out of order": ("c2,c1,c3,c4,c5,c6,c7,c8,c9\n2,0,3,1,5,6,4,7,8", 1, "heading"),
    "bare headings": ("id,8,7,6,5,4,3,2,1,0\n1,2,0,3,1,5,6,4,7,8", 1, "heading"),
    "a wrong size of pegs": ("5 5\n-1 1 -1\n1 1 0", 1, "neither the size"),
    "a metric in words": (f"{JAM}use the step metric", 7, "is a setting"),
    "a number below": (f"{START}\n5", 5, "neither a title nor"),
    "a wrong size": (f"4\n{START}", 1, "neither the size"),
    "a wrong count of cars": (f"6 6\n9\n{JAM}", 2, "count of its pieces"),
    "a setting": (f"depth = 4\n{START}", 1, "is a setting"),
    "a goal as a setting": (f"{START}goal: hole-first", 4, "is a setting"),
    "a metric under cars": (f"{JAM}metric: step", 7, "--metric"),
    "a metric of a level": (f"{YARD}metric = move", 5, "is a setting"),
    "a metric above JSON": ('metric: move\n{"kind": "hanoi", "discs": 1}', 1, "is a setting"),
    "an unknown key": (json.dumps({"tiles": EIGHT, "blank": 8}), 1, "'blank'"),
    "weights": (f"3 17\n{YARD}", 1, "weight for each box"),
    "quoted rows": (lines(f'"{row}",' for row in YARD.splitlines()), 1, "quotes"),
    "a digit in a level": ("#######\n#@$2-.#\n#######", 2, "run lengths"),
    "X off the middle": (JAM.replace(".DDD", ".XX."), 4, "may be X, by its name, or A"),
    "A off the middle": (JAM.replace("A", "Z").replace("B", "A"), 1, "may be A, by its name, or Z"),
    "two red cars in TOML": (toml("rush", JAM.replace("D", "X")), 6, 'red = "X"'),
    "a sign for a car": (toml("rush", JAM.replace("D", "?")), 6, "unknown mark"),
    "x in small letters": (JAM.lower().replace("d", "x"), 4, "a car or a wall"),
    "cars from 0 or 1": ("X,H,1,2,2\nB,V,4,1,3", 1, "from 1 or from 0"),
    "cars past 6x6": ("X,H,1,3,2\nB,V,9,1,3", 1, "write its size"),
    "a block or several": ("BAAC\nBAAC\nDEEF\nDGGF\nGG..", 4, "a shape that Klotski lacks"),
    "two choices of shapes": ("4422\n4422\n3333\n3333\n0000", 1, "several choices of shapes"),
    "O beside a hole": (lines(KLOTSKI).replace("..", ".O"), 5, "a hole or a block"),
    "a sign in TOML": (blocks("A?.\n..."), 3, "unknown mark"),
    "a dash in TOML": (blocks("A--\n..."), 3, "a hole or a block"),
    "0 among digits": (blocks("A01\n..."), 3, "a hole or a block"),
    "no hole": (blocks("A@@\nBBB"), 3, "no hole"),
    "the first or the 2x2": (json.dumps({"blocks": BLOCKS}), 1, "2x2"),
    "three marks for pegs": (toml("peg", ".xx.\nxxox\n.xx."), 4, "off the board"),
    "dots for pegs": (toml("peg", ".o..\n...."), 3, "swapped"),
    "few x among o": (toml("peg", "oxoo\nooxo"), 3, "swapped"),
    "a dash for the hole": (toml("peg", "oooo\no-oo"), 3, "no empty hole"),
    "dots in the corners": (toml("peg", ".ooo.\nooooo\noo.oo\nooooo\n.ooo."), 3, "corners"),
    "a spare generator": ("a := (1,2);\nb := (2,3);\nGroup(a);", 2, "leaves out 'b'"),
    "a list of tuples": ("[(1,2),(3,4)]", 1, "Sage reads this list as one generator, and GAP"),
    "a change to the list": ("gens := [(1,2)];\nAdd(gens, (2,3));\nGroup(gens);", 2, "'Add'"),
    "derived moves": (json.dumps(KPUZZLE | {"derivedMoves": {"R": "U U"}}), 1, "derivedMoves"),
    "a misspelt orbit": (
        json.dumps(KPUZZLE | {"moves": {"U": {"A": TURN}, "R": {"a": TURN}}}),
        1,
        "'a'",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_is_in_doubt_is_refused(case):
    text, line, phrase = REFUSED[case]
    with pytest.raises(PuzzleError) as refusal:
        readers.read(text + "\n", "f")[0].puzzle()
    assert (refusal.value.place.line, phrase in str(refusal.value)) == (line, True), refusal.value


@pytest.mark.parametrize(
    "text",
    [
        "4 3\n0 0 1 1\n2 0 2 0\n3 1 3 2\n0 2 0 2\n1 2 2 2\n3 0 3 0\n",
        "1 2 3   0 1 2\n4 0 6   3 4 5\n7 5 8   6 7 8\n",
        "1,1,1,1,1\n1,2,2,0,1\n1,3,0,4,-1\n1,1,1,1,1\n",
        "R,2,0,2,1\nB,0,3,2,3\nC,4,4,4,5\n",
        '[{"id": "X", "x": 0, "y": 2, "length": 2}]\n',
        "PermutationGroup[{Cycles[{{1, 2, 3}}], Cycles[{{3, 4}}]}]\n",
    ],
)
def test_an_unknown_form_is_not_taken_for_another_puzzle(text):
    with pytest.raises(PuzzleError) as refusal:
        sources.load(text)
    names = ("tile", "klotski", "sokoban", "rush", "peg", "did you mean")
    assert not any(name in str(refusal.value).lower() for name in names)


@pytest.mark.parametrize(
    "text",
    [
        f"7 2 {JAM_LINE} 90",
        f"{JAM_LINE},2,90,easy",
        f"id,board,moves,positions,seconds\n7,{JAM_LINE},2,90,0.5",
        FRAMED.replace(" ", "-"),
        str([list(row) for row in JAM.split()]),
    ],
)
def test_what_stands_around_a_board_of_cars_is_accounted_for(text):
    assert sources.load(text + "\n").fields() == sources.load(JAM).fields()


def test_an_exit_may_be_marked_in_place_of_a_frames_edge():
    puzzle = sources.load(FRAMED.replace("+---- -+", "     v"))
    assert (puzzle.red.label, puzzle.exit) == ("C", "bottom")


def test_a_stored_job_keeps_a_board_that_would_now_be_in_doubt():
    keys = {"kind": "blocks", "board": "A?_\n...\n", "goal": "...\n..A\n"}
    assert from_definition(keys).fields()["board"] == keys["board"]
    cars = from_definition({"kind": "rush", "board": JAM.replace("D", "X")})
    assert sources.load(cars.definition()).red.label == "A"


@pytest.mark.parametrize(
    "text",
    [
        f"Easy\n{START}\nHard\n{GOAL}",
        f"# 1\n{START}\n# 2\n{GOAL}",
        f"1\n{START}\n2\n{GOAL}",
        lines(["Porch", *KLOTSKI, "Garden", *MOVED]),
        f"One\n{PEGS}Two\n{PEGS}",
        "id,start,goal\n1,203156478,253176480\n2,253176480,203156478\n",
        "203156478,5\n253176480,8\n",
        lines([*KLOTSKI, "", "BAAC", "BAAC", "DEKF", "DGHF", "I..J"]),
    ],
)
def test_two_boards_that_can_only_be_two_puzzles(text):
    assert len([entry.puzzle() for entry in sources.entries(text)]) == 2


def test_the_second_board_is_what_the_user_says(cli, tmp_path):
    (tmp_path / "two").write_text(text := f"{START}\n{GOAL}")
    assert json.loads(cli("solve", "two", "--second", "goal", "--json").out)["cost"] == 3
    assert len(json.loads(cli("solve", "two", "--second", "puzzle", "--json").out)) == 2
    assert cli("verify", "two", "DDR", "--second", "goal").status == 0
    assert plywave.solve(text, second="goal").cost == 3
    assert plywave.verify(text, "DDR", second="goal").solved
    assert [one.job.cost for one in plywave.solve_many(text * 2, second="goal")] == [3, 3]
    with pytest.raises(plywave.InputError, match="for tiles and Klotski"):
        plywave.solve(f"{JAM}\n{JAM}", second="goal")


def test_a_large_start_and_its_goal_on_one_line():
    start, goal = [*range(81)], [1, 0, *range(2, 81)]
    assert sources.load(f"{start} -> {goal}\n").goal == tuple(goal)


def test_a_klotski_goal_names_its_blocks_only_if_they_have_letters():
    expected = reference.search(reference.Blocks(KLOTSKI, MOVED), "solve").counts
    job = plywave.solve(lines([*KLOTSKI, "Goal", *MOVED]))
    assert {job.cost: job.solution_count} == expected
    drawn = "^11^\nv11v\n^<>^\nv22v\n2..2\n\n^11^\nv11v\n^<>^\nv2.v\n2.22\n"
    assert plywave.solve(drawn, second="goal").cost == 1


@pytest.mark.parametrize(
    ("size", "goal"),
    [
        ("3x3", (1, 2, 3, 8, 0, 4, 7, 6, 5)),
        ("4x4", (1, 2, 3, 4, 12, 13, 14, 5, 11, 0, 15, 6, 10, 9, 8, 7)),
        ("4x3", (1, 2, 3, 4, 10, 11, 0, 5, 9, 8, 7, 6)),
    ],
)
def test_a_spiral_goal(size, goal):
    assert sources.load(f"tiles:{size}", goal="spiral").goal == goal


def test_a_board_of_the_other_parity_names_the_spiral():
    assert "--goal spiral" in plywave.solve("1 2 3\n0 8 4\n7 6 5\n").message
