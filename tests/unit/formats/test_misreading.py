"""A file is read as it is meant; or the error says why not, and where."""

import csv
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
EIGHT_GRID = "2 0 3\n1 5 6\n4 7 8\n"
JAM = ["..AA..", "....C.", "rr..C.", ".DDD..", "......", "......"]
YARD = ["######", "#@$ .#", "#    #", "######"]
KLOTSKI = ["BAAC", "BAAC", "DEEF", "DGHF", "I..J"]
PEGS = 'kind = "peg"\nboard = """\n{}\n"""\n'

# A text, keys that the puzzle must have, and the convention that its note must state.
READ = {
    "a named list": (f"puzzle = {EIGHT}", {"board": EIGHT_GRID}, "hole last"),
    "the highest tile": ("2 9 3\n1 5 6\n4 7 8", {"board": EIGHT_GRID}, "9, was read as the hole"),
    "a remark": ("203156478 easy", {"board": EIGHT_GRID}, ""),
    "a known cost": (json.dumps({"tiles": EIGHT, "best": 5}), {"board": EIGHT_GRID}, ""),
    "an arrow to the goal": (
        "2 0 3 1 5 6 4 7 8 -> 1 2 3 8 0 4 7 6 5",
        {"board": EIGHT_GRID, "goal": "1 2 3\n8 0 4\n7 6 5\n"},
        "spiral",
    ),
    "a column of goals": ("start,goal\n203156478,123804765", {"goal": "1 2 3\n8 0 4\n7 6 5\n"}, ""),
    "an arrow between grids": (
        f"{EIGHT_GRID}->\n1 2 3\n8 0 4\n7 6 5",
        {"goal": "1 2 3\n8 0 4\n7 6 5\n"},
        "",
    ),
    "a goal on a line above a grid": (
        f"Goal: 123804765\n{EIGHT_GRID}",
        {"board": EIGHT_GRID, "goal": "1 2 3\n8 0 4\n7 6 5\n"},
        "",
    ),
    "a scrambled start": ("a = [1, 2, 0]\nscrambled = [2, 0, 1]", {"start": ["2", "0", "1"]}, ""),
    "a goal in a remark": (f"{EIGHT} (goal 123804765)", {"goal": "1 2 3\n8 0 4\n7 6 5\n"}, ""),
    "rows parted by semicolons": ("[1 2 3; 4 0 5]", {"board": "1 2 3\n4 0 5\n"}, ""),
    "a title with a numeral": (f"\u7b2c1\u5173\n{EIGHT_GRID}", {"board": EIGHT_GRID}, ""),
    "a title like a goal": (f"The End\n{EIGHT_GRID}", {"board": EIGHT_GRID}, ""),
    "a title like a setting": (f"Target practice\n{EIGHT_GRID}", {"board": EIGHT_GRID}, ""),
    "Klotski in fours": (" ".join(KLOTSKI), {"board": lines(KLOTSKI)}, ""),
    "cars in quotes": (json.dumps(JAM), {"board": lines(JAM)}, ""),
    "a gap in the frame": (
        lines(f"|{row}|" for row in JAM).replace("|rr", " rr"),
        {"exit": "left"},
        "",
    ),
    "pegs on one line": ("[[-1, 1, -1], [1, 1, 0]]", {"board": "#o#\noo.\n"}, ""),
    "pegs with a goal": ("-1 0 -1\n1 1 0\nGoal\n-1 0 -1\n0 0 1", {"goal": "#.#\n..o\n"}, ""),
    "an end among generators": (
        "a = (1 2 3)\nstart = [1, 0, 2]\nend = [2, 1, 0]",
        {"goal": ["2", "1", "0"]},
        "",
    ),
    "an oblong board": (lines(JAM[:5]).replace("rr..C.", "rr..C.>"), {"exit": "right"}, ""),
    "a red car r": (lines(JAM), {"red": "r"}, "The red car is r"),
    "a red car x": (lines(JAM).replace("r", "x"), {"red": "x"}, "The red car is x"),
    "a marked exit": (lines(JAM).replace("rr..C.", "ZZ..C. >"), {"red": "Z"}, "red car is Z"),
    "a truck o": (lines(JAM).lower().replace("d", "o"), {"red": "r"}, "o is called O"),
    "cars from 0": ("8\nX,H,0,2,2\nAB,V,7,0,2", {"metric": "slide"}, "Car AB is A"),
    "cars among zeros": ("BB000C\nD00E0C\nDAAE0C\nD00E00\nF000GG\nF0HHH0", {"metric": "slide"}, ""),
    "GNOME with one letter": ("######\n#* a #\n#* a.#\n#   .#\n######", {"metric": "move"}, ""),
    "pegs from a spreadsheet": (
        "\u22121,1.0,-1\n\n1,1,0\n-1,1,-1",
        {"board": "#o#\noo.\n#o#\n"},
        "",
    ),
    "a hole @": (lines(KLOTSKI).replace(".", "@"), {"board": lines(KLOTSKI)}, ""),
    "sevens": ("2113\n2113\n4556\n4776\n7007", {"board": "2113\n2113\n4556\n4AB6\nC..D\n"}, ""),
    "a mark for each shape": (
        "VBBV\nVBBV\nVHHV\nVSSV\nS..S",
        {"board": "ABBC\nABBC\nDHHE\nDFGE\nI..J\n"},
        "letters in reading order",
    ),
    "shapes that touch": (
        "3 3 2 2\n3 3 4 4\n1 0 4 4\n1 1 3 0\n0 0 3 0",
        {"board": "AB22\nAB44\nC.44\nDEF.\n..F.\n"},
        "",
    ),
    "a question to GAP": ("a := (1,2);\nG := Group(a);\nn := Size(G);", {"goal": ["1", "2"]}, ""),
    "x for the hole": (PEGS.format("xoo\nooo"), {"board": ".oo\nooo\n"}, "hole"),
    "-1 off the board": (PEGS.format("-1 1 -1\n1 1 0"), {"board": "#o#\noo.\n"}, ""),
    "a bare matrix of pegs": ("[[-1, 1, -1],\n [1, 1, 0]]", {"board": "#o#\noo.\n"}, ""),
    "pancakes of any sizes": ('kind = "pancake"\nstack = [7, 0, 40]', {"stack": [2, 1, 3]}, "size"),
    "a solved start": ("1 2\n3 0", {}, "solved at its start"),
    "no start": ("a := (1,2,3);", {}, "--scramble"),
}


@pytest.mark.parametrize("case", READ)
def test_the_stored_job_has_what_was_meant(case):
    text, keys, phrase = READ[case]
    job = plywave.get_job(plywave.submit(text + "\n").id)
    assert job.stored.puzzle.fields().items() >= keys.items()
    assert phrase in (job.note or "")


def test_a_plain_file_has_no_note():
    for rows in (KLOTSKI, YARD, ["A title", "", *YARD, "Author: Me"], ["1A9BF0C"]):
        assert sources.load(lines(rows)).note is None


def test_a_table_in_csv_has_the_note(cli):
    [row] = csv.DictReader(cli("solve", "2 9 3 1 5 6 4 7 8", "--csv").out.splitlines())
    assert "9, was read as the hole" in row["note"]


@pytest.mark.parametrize(
    ("text", "board"),
    [
        ("4;1;3\n2;6;5\n;7;8\n", "4 1 3\n2 6 5\n0 7 8\n"),
        (";1;3\n4;2;5\n", "0 1 3\n4 2 5\n"),
        ("# 3 3\n" + EIGHT_GRID, EIGHT_GRID),
        ("Group (easy)\n" + EIGHT_GRID, EIGHT_GRID),
    ],
)
def test_a_row_of_tiles_is_told_from_a_comment_or_a_title(text, board):
    assert sources.load(text).fields()["board"] == board


@pytest.mark.parametrize(
    ("text", "cycles"),
    [
        ("G = PermutationGroup([[2,1,4,3]])", ["(1,2)(3,4)"]),
        ("PermutationGroup([[2,3,1], [2,1,3]])", ["(1,2,3)", "(1,2)"]),
        ("PermutationGroup(gens=[[(1,2,3)], [(1,2)]])", ["(1,2,3)", "(1,2)"]),
        ("a = [(1,2),(3,4)]\nG = PermutationGroup([a])", ["(1,2)(3,4)"]),
        (
            "r := (1,2,3,4);; s := (1,2);;\nGroup(r^-1, r*s, s^r);",
            ["(1,4,3,2)", "(2,3,4)", "(2,3)"],
        ),
        ("p = Permutation(3)(0, 1)\nq = Permutation([1, 2, 0])", ["(1,2)(4)", "(1,2,3)"]),
        ("Generators:\na = [(1,2),(3,4)]\nb = [(1,3)]", ["(1,2)(3,4)", "(1,3)"]),
        ("a := (1,2,3);\nSize(Group(a, (1,2)));", ["(1,2,3)", "(1,2)"]),
        ("Group(PermList([2,3,1]))", ["(1,2,3)"]),
        ("<(1,2,3), (1,2)>", ["(1,2,3)", "(1,2)"]),
        ("Permutation Group with generators [(3,4), (1,2,3)(4,5)]", ["(3,4)", "(1,2,3)(4,5)"]),
    ],
)
def test_a_group_as_sage_and_textbooks_write_it(text, cycles):
    read, meant = map(sources.load, (text + "\n", {"kind": "permutation", "generators": cycles}))
    assert [g.sources for g in read.generators.values()] == [
        g.sources for g in meant.generators.values()
    ]


def test_a_heading_makes_the_second_board_the_goal():
    text = EIGHT_GRID + "\n{}1 2 3\n8 0 4\n7 6 5\n"
    for heading in ("Goal\n", "# goal state\n", "Final:\n"):
        assert sources.load(text.format(heading)).goal == (1, 2, 3, 8, 0, 4, 7, 6, 5)


def test_one_goal_serves_many_boards_but_a_last_title_is_no_goal():
    text = f"{EIGHT_GRID}\n{EIGHT_GRID}\n{{}}\n1 2 3\n8 0 4\n7 6 5\n"
    goals = [
        [e.puzzle().goal[3] for e in readers.read(text.format(t), "f")] for t in ("Goal", "Final")
    ]
    assert goals == [[8, 8], [4, 4, 4]]


def test_a_move_may_have_an_orbit_to_spare():
    turn = {"permutation": [1, 0]}
    keys = {
        "orbits": [{"orbitName": "A", "numPieces": 2, "numOrientations": 1}],
        "defaultPattern": {"A": {"pieces": [0, 1]}},
        "moves": {"U": {"A": turn, "B": turn}},
    }
    assert plywave.explore(json.dumps(keys)).states == 2


@pytest.mark.parametrize("exit", ["right", "left", "top", "bottom"])
def test_the_red_car_drives_to_its_exit(exit):
    rows, goal = [".rrB.", "...B.", "....."], ["...rr", ".....", "....."]
    if exit in ("left", "top"):
        rows, goal = ([row[::-1] for row in grid] for grid in (rows, goal))
    if exit in ("top", "bottom"):
        rows, goal = (list(map("".join, zip(*grid, strict=True))) for grid in (rows, goal))
    expected = reference.search(reference.Blocks(rows, goal, "slide", rails=True), "solve").counts
    keys = {"kind": "rush", "red": "r", "exit": exit, "board": rows}
    job = plywave.solve(keys)
    assert {job.cost: job.solution_count} == expected
    assert plywave.explore(keys, keep=True).hint(lines(rows)).distance == job.cost


def test_a_stored_board_with_no_red_key_keeps_its_red_car():
    assert from_definition({"kind": "rush", "board": JAM}).red.label == "A"


def slc(*rows, start=""):
    level = lines(f"  <L>{row}</L>" for row in rows)
    return f'{start}<SokobanLevels>\n<Level Id="Caf\xe9">\n{level}</Level></SokobanLevels>\n'


SLIPS = [
    (lines(YARD).replace("#    #", "#  % #"), 3, 4, "Sokoban's marks"),
    (lines(f"  {row}" for row in YARD).replace("#    #", "%    #"), 3, 3, "'%'"),
    (lines(YARD).replace("#    #", "#abc #"), 3, 2, "'a'"),
    (lines(YARD).replace("#    #", "#  @ #"), 3, 4, "one player"),
    (lines(YARD).replace("#    #", "#    "), 3, 2, "gap"),
    (lines(YARD).replace("@", "&").replace("$", "B"), 2, 2, "Sokoban's marks"),
    ("6#|#@$-.#|#2-?-#|6#\n", 1, 14, "'?'"),
    (slc(*YARD).replace("#    #", "# ?  #"), 5, 8, "'?'"),
    (slc(*YARD).replace("</Level>", ""), 7, 3, "not valid XML"),
    (f'kind = "sokoban"\nboard = """\n{lines(YARD)}"""\n'.replace(".", "?"), 4, 5, "'?'"),
    ("Mine\n2 0 3\n1, 5, 5\n4 7 8\n", 3, 7, "5 appears twice"),
    ("2 0 3\n1 o 6\n4 7 8\n", 2, 3, "'o' is not a tile"),
    ("start = [2, 0, 3, 1, 5, 6, 4, 7, 12]\n", 1, 34, "'12' is not a tile"),
    (json.dumps([[2, 0, 3], [1, 5, 6], [4, 7, 7]], indent=1), 15, 3, "7 appears twice"),
    (f"{EIGHT_GRID}Goal:\n123\n456\n770\n", 7, 2, "7 appears twice"),
    (lines(JAM).replace(".DDD..", ".DDD.F"), 4, 6, "car 'F'"),
    ("7 " + "".join(JAM).replace("DDD", "D.D") + " 9\n", 1, 24, "two separate parts"),
    ("6 6\n" + lines(JAM).replace("r", "P").replace(".DDD..", ".DDD..K"), 5, 7, "in line with"),
    ("X,H,1,3,2\nB,V,4,2,3\nC,W,1,1,2\n", 3, 3, "neither H"),
    (lines(map(" ".join, KLOTSKI)).replace("I", "A"), 5, 1, "two separate parts"),
    ("^11^\nv11v\n2<>2\n<<<>\n2..2\n", 4, 1, "lacks the rest"),
    ("1A9BG0C\n4FEA134\n", 1, 5, "not a Klotski code"),
    ("a := (1,2,3);\nb := (1,2,2);\n", 2, 11, "names a place twice"),
    ("a := (1,2,3);\nG := Group(a, c);\n", 2, 15, "given above"),
    (PEGS.format("oo.\no?o"), 4, 2, "neither a peg"),
    ('{\n "kind": "hanoi",\n "discs": 0\n}\n', 3, None, "at least 1"),
    ("3 4\n" + EIGHT_GRID, 1, None, "neither the size"),
    ("X,H,1.0,3,2\nB,V,four,two,3\n", 2, 5, "column must be from 0"),
    ("car,orientation,col,row\nX,H,1,3\n", 1, None, "lacks the heading 'length'"),
    ("X,H,1,3,2\nB,V,2,2,3\n", 2, None, "overlaps 'X,H,1,3,2'"),
    ("Jam\n6\n0 2 h 2\n5 5 v 2\n.\n", 4, None, "sticks out"),
    ("KKLL.\n" + lines(KLOTSKI), 1, None, "ragged"),
    (lines(YARD).replace("#", "W"), 1, 1, "Sokoban's marks"),
    ("1 1 1 1 1\n1 2 3 4 1\n1 1 1 1 1\n", 1, None, "no form that can be read"),
    (" xxx\nxxoxx\n xxx\n", 1, None, 'kind = "peg"'),
    ("\u25cf\u25cf\u25cf\n\u25cf\u25cb\u25cf\n\u25cf\u25cf\u25cf\n", 1, None, "peg solitaire"),
    (lines(map(" ".join, JAM)).translate(str.maketrans("ACrD.", "12340")), 3, None, "no red car"),
    ("Name Two\nSet A 2 1\nSolved\nA\n1 2\nEnd\n", 1, None, "twsearch has no Move"),
    (slc("&a;", start='<!DOCTYPE s [<!ENTITY a "#">]>\n'), 1, None, "entities"),
    (slc(*YARD).replace("<Level ", '<Level Height="5" '), 2, None, "Height is given as '5'"),
    (slc(*YARD).replace("<Level ", '<Level width="5" '), 2, None, "'5', but is 6"),
    (slc(*YARD).replace("#    #", "#    #<br/>#  #"), 5, None, "no other tag"),
    ("1 2 3\n4 5 6\n# 7 8\n", 3, 1, "'#' is not a tile"),
    ("1 2 3\n4 5\n0 7 8\n", 2, None, "ragged"),
    (lines(JAM).replace(".DDD..", ".DD%.."), 4, 4, "neither a car"),
    (lines([*JAM[:5], "EE...?"]).replace("rr..C.", "rr..C.>"), 6, 6, "neither a car"),
    (lines(["%.AA..", *JAM[1:]]).replace("rr..C.", "rr..C.>"), 1, 1, "neither a car"),
    (lines(KLOTSKI).replace("BAAC", "B?AC", 1), 1, 2, "unknown mark"),
    ("11 20 20 12\n11 20 20 12\n13 14 14 15\n13 ? 17 15\n18 0 0 19\n", 4, 4, "block's number"),
    (slc(*YARD).replace("<L>#    #</L>", "#    #"), 5, None, "between <L> and </L>"),
    (slc(*YARD).replace("<L>#    #</L>", "<R>#    #</R>"), 5, None, "between <L> and </L>"),
    ("1 2 3\n4 0 5\n7 8\n", 3, None, "ragged"),
    ("4 5 :\n1 2 0\n3 7 8\n", 1, 5, "':' is not a tile"),
    ("G := SymmetricGroup(4);\nH := Subgroup(G, [(1,2),(3,4)]);\n", 1, 6, "given above"),
    ("11 20 20 1?\n11 20 20 12\n13 14 14 15\n13 16 17 15\n18 0 0 19\n", 1, 10, "block's number"),
    ("6 6\n4\n" + lines(JAM).replace("......", "..?...", 1), 7, 3, "neither a car"),
    (lines([*JAM[:5], "EE,..."]), 6, None, "ragged"),
    (lines([*JAM[:3], "Dd DD.", *JAM[4:]]), 4, None, "ragged"),
    ('{"kind": "hanoi", "discs": 1\n{"kind": "hanoi", "discs": 2}\n', 1, 29, "closing brace"),
    ("Dear reader,\nthis is a letter.\n", 1, None, "no form that can be read"),
]


@pytest.mark.parametrize(("text", "line", "column", "phrase"), SLIPS, ids=range(len(SLIPS)))
def test_an_error_comes_from_the_nearest_family_and_points_at_the_slip(text, line, column, phrase):
    with pytest.raises(PuzzleError) as refusal:
        readers.read(text, "f")[0].puzzle()
    place = refusal.value.place
    assert (place.line, place.column, phrase in str(refusal.value)) == (line, column, True)
    assert str(refusal.value).startswith(
        f"f, line {line}" + (f", column {column}" if column else "")
    )


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("; Yards\n\n; by me\n\n@; 1\n\n@; 2\n", ["1", "2"]),
        ("; Yards\n; Copyright me\n; some words\n;\n; 1\n\n@\n; 2\n\n@", ["1", "2"]),
        ("Yards\n\n@\n@", ["Sokoban", "Sokoban"]),
        ("Level 1\n'Easy'\n@\nLevel 2: Hard\n@\nThe end\n", ["Level 1", "Level 2: Hard"]),
        (
            ":: Format\nAuthor: Me\n\nOne\n\n@\nSolution\nRR\n\nTwo\n@\nBest 2/2\n\n2R\n",
            ["One", "Two"],
        ),
        ("One\n@\nSaved game\nr*R\n\n@", ["One", "Sokoban"]),
        ("@Title: One\nAuthor: Me\n\n@", ["One", "Sokoban"]),
        ("Title: Yards\nAuthor: Me\n\nLevel 1\n@\nLevel 2\n@", ["Level 1", "Level 2"]),
        ("(c) 2001 Me\n\n@", ["Sokoban"]),
        ("@-----\n@", ["Sokoban", "Sokoban"]),
    ],
)
def test_the_titles_of_sokoban_levels(text, names):
    entries = readers.read(text.replace("@", lines(YARD)), "f")
    assert [entry.puzzle().name for entry in entries] == names


def test_a_row_of_a_level_may_end_with_a_comment():
    assert plywave.solve(lines(YARD).replace(".#", ".#  ; start here")).cost == 2


def test_an_empty_row_does_not_cut_a_level():
    assert sources.load(lines([*YARD, "-", "###", "#.#", "###"])).fields()["board"].count("\n") == 8


def test_slc_with_a_doctype_in_latin_1(tmp_path):
    start = '<?xml version="1.0" encoding="ISO-8859-1"?>\n<!DOCTYPE SokobanLevels SYSTEM "a.dtd">\n'
    (tmp_path / "a.slc").write_bytes(slc(*YARD, start=start).encode("latin-1"))
    job = plywave.solve(tmp_path / "a.slc")
    assert (job.name, job.cost) == ("Caf\xe9", 2)


@pytest.mark.parametrize("width", [6, 8])
def test_slc_of_the_size_that_it_states(width):
    text = slc(*(f"{row}  " for row in YARD))
    assert sources.load(text.replace("<Level ", f'<Level Width="{width}" Height="4" ')).name


@pytest.mark.parametrize(
    ("declared", "encoding", "title"),
    [
        ("Shift_JIS", "Shift_JIS", "\u5009\u5eab"),
        ("windows-1251", "windows-1251", "\u0421\u043a\u043b"),
        ("windows-1251", "windows-1251", "\u0420\u0451"),  # its bytes are valid UTF-8 too
        ("ISO-8859-1", "cp1252", "Ann\u2019s"),
        *(("UTF-16", "utf-8", title) for title in ("odd", "even")),  # as .NET writes it
        ("UTF-16", "utf-16", "Caf\xe9"),
        ("unknown", "utf-8", "Caf\xe9"),
    ],
)
def test_slc_in_the_encoding_that_it_declares(tmp_path, declared, encoding, title):
    text = slc(*YARD, start=f'<?xml version="1.0" encoding="{declared}"?>\n')
    (tmp_path / "a.slc").write_bytes(text.replace("Caf\xe9", title).encode(encoding))
    assert sources.load(tmp_path / "a.slc").name == title


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("title", ["\u20ac5 \xbd", "Gr\xf6\xdfe 3\xd73", "\xe9"])
def test_a_title_keeps_its_characters(tmp_path, encoding, title):
    (tmp_path / "a").write_bytes(lines([title, *YARD]).encode(encoding))
    assert sources.load(tmp_path / "a").name == title


def test_a_title_may_begin_with_the_name_of_a_key():
    assert sources.load(f'Red Alert\nkind = "rush"\nred = "r"\nboard = {JAM}').name == "Red Alert"


@pytest.mark.parametrize("goal", ["123804765", "123 8_4 765", "[1, 2, 3, 8, 0, 4, 7, 6, 5]"])
def test_a_goal_as_an_option(goal):
    assert sources.load(EIGHT_GRID, goal=goal).goal == (1, 2, 3, 8, 0, 4, 7, 6, 5)


@pytest.mark.parametrize(
    ("argument", "cost"),
    [
        ('{"kind": "hanoi", "name": "a/b", "discs": 3}', 7),
        (
            json.dumps(
                {"kind": "pancake", "stack": [2, 1], "name": "long " * 40, "budget": 10**14}
            ),
            1,
        ),
        ("[[1, 2], [0, 3]]", 1),
        ("5#|#@$.#|5#", 1),
    ],
)
def test_a_puzzle_as_the_argument(cli, argument, cost):
    assert json.loads(cli("solve", argument, "--json").out)["cost"] == cost


def test_a_missing_file_is_no_puzzle_whatever_its_name(cli):
    for name in ("[old] boards.txt", "123456780.txt"):
        assert "no such file" in cli("solve", name).err
