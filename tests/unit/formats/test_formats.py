"""The files of other programs give the puzzle that they mean, however they were saved."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plywave
from plywave.formats import readers, sources
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families import from_definition

from support import known
from support.harness import sizes

pytestmark = pytest.mark.quick

RUSH = "BBoCDDEooCoFEAACoFEGGGoFooHoIIJJHoxo"
RUSH_ROWS = [RUSH[at : at + 6] for at in range(0, 36, 6)]
LEVEL = ["  ####", "###  #", "#@$ .#", "#  ###", "####"]
GNOME = ["#####", "#a*b#", "#c  #", "##-##", "", "    ."]
EIGHT = [[1, 2, 3], [4, 0, 5], [7, 8, 6]]
CLASSIC = ["BAAC", "BAAC", "DEEF", "DGHF", "I..J"]
HUARONG = [
    {"shape": [int(h), int(w)], "position": [int(r), int(c)]}
    for h, w, r, c in [
        "2201",
        "2100",
        "2103",
        "2120",
        "1221",
        "2123",
        "1131",
        "1132",
        "1140",
        "1143",
    ]
]
KPUZZLE = {
    "name": "two orbits",
    "orbits": [
        {"orbitName": "A", "numPieces": 3, "numOrientations": 1},
        {"orbitName": "B", "numPieces": 2, "numOrientations": 4},
    ],
    "defaultPattern": {
        "A": {"pieces": [0, 1, 1], "orientation": [0, 0, 0]},
        "B": {"pieces": [0, 1], "orientation": [0, 0], "orientationMod": [2, 0]},
    },
    "moves": {
        "U": {"A": {"permutation": [1, 2, 0], "orientationDelta": [0, 0, 0]}},
        "R": {"B": {"permutation": [0, 1], "orientationDelta": [1, 1]}},
    },
}
S4 = {"kind": "permutation", "goal": [1, 2, 3, 4]}
CYCLE, SWAP = [3, 0, 1, 2], [1, 0, 2, 3]


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


# What each text means, in plywave's own keys.
SAME = {
    "rush": (
        {"kind": "rush", "board": RUSH_ROWS},
        lines(RUSH),
        lines(RUSH.replace("o", ".")),
        lines(f"12 {RUSH} 345"),
        lines("moves,board,states", f'12,"{RUSH}",345'),
        lines("# from the database", f"12\t{RUSH}\t345  # hard"),
        lines(*RUSH_ROWS),
        lines("A jam", *map(" ".join, RUSH_ROWS)),
    ),
    "sokoban": (
        {"kind": "sokoban", "board": LEVEL},
        lines(*LEVEL),
        lines(*(row.replace(" ", "-") for row in LEVEL)),
        lines("; 1", "", *(f"    {row}  " for row in LEVEL), "Title: Small", "Author: x"),
        lines("Level 1", *LEVEL, "Comment:", "#####", "#@$.#", "#####", "Comment-End:"),
        lines("2-4#|3#2-#|#@$-.#|#2(-)3#|4#"),
        lines("--4#|3#--#|", "#@$-.#|#--3#|4#"),
        lines(*(f"{row}\n" for row in LEVEL)),
    ),
    "gnome": (
        {"kind": "gnome", "board": [row or " " for row in GNOME]},
        lines(*GNOME),
        lines("Tiny Steps", "", *(row.ljust(5) for row in GNOME)),
    ),
    "tiles": (
        {"kind": "tiles", "board": EIGHT},
        "1 2 3\n4 0 5\n7 8 6\n",
        "1 2 3\n4 _ 5\n7 8 6\n",
        "1 2 3\n4   5\n7 8 6\n",
        "1,2,3\n4,,5\n7,8,6\n",
        "1,2,3,\n4,0,5,\n7,8,6\n",
        "1\t2\t3\n4\t\t5\n7\t8\t6\n",
        "| 1 | 2 | 3 |\n| 4 |   | 5 |\n| 7 | 8 | 6 |\n",
        "My 8-puzzle\n\n1 2 3\n\n4 0 5\n\n7 8 6\n",
        "123\n405\n786\n",
        "123405786\n",
        "Level 12\n\n3 3\n\n1 2 3\n4 x 5\n7 8 6\n",
        "3\n1 2 3\n\n4   5\n7 8 6\n",
        "3\n1 2 3\n4 x 5\n7 8 6\n",
        "Start:\n1 2 3\n4 0 5\n7 8 6\nGoal:\n1 2 3\n4 5 6\n7 8 0\n",
        'kind = "tiles"\nboard = "123\\n405\\n786"\ngoal = "1 2 3 4 5 6 7 8 0"\n',
        "sep=;\n1.0;2.0;3.0\n4.0;0.0;5.0\n7.0;8.0;6.0\n",
        "1 2 3 4 0 5 7 8 6\n",
        "1,2,3,4,,5,7,8,6\n",
        "3 1 2 3 4 0 5 7 8 6\n",
        "12. 1 2 3 4 0 5 7 8 6\n",
        "[1, 2, 3, 4, 0, 5, 7, 8, 6]\n",
        "(1, 2, 3, 4, 0, 5, 7, 8, 6)\n",
        f"{EIGHT}\n",
    ),
    "tiles with the hole at an edge": (
        {"kind": "tiles", "board": [[1, 2, 3, 4], [5, 6, 7, 8], [0, 10, 9, 11]]},
        " 1  2  3  4\n 5  6  7  8\n   10  9 11\n",
        "1,2,3,4\n5,6,7,8\n,10,9,11\n",
    ),
    "klotski": (
        {
            "kind": "blocks",
            "metric": "move",
            "board": CLASSIC,
            "goal": [r.replace("B", "A") for r in known.EXIT],
        },
        "1A9BF0C\n",
        "1a9bf0c00\n",
        "Classic layout\n0x1A9BF0C00\n",
        json.dumps({"blocks": HUARONG}) + "\n",
        json.dumps([{"name": "横刀立马", "blocks": HUARONG, "escapePoint": [3, 1]}], indent=2),
    ),
    "cycles": (
        S4 | {"generators": {"g1": CYCLE, "g2": SWAP}},
        "(1,2,3,4)\n(1,2)\n",
        "gap> g1 := (1,2,3,4);;\ngap> g2 := (1,2);;\n",
        "(1 2 3 4), (1 2)\n",
        "Group([ (1,2,3,4),\n  (1,2) ]);\n",
        "# S4\ng1 := (1,2,3,4);; g2 := (1,2);\nG := Group(g1, g2);\n",
        'g1 = "(1,2,3,4)"\ng2 = "(1,2)"\n',
    ),
    "lists": (
        S4 | {"goal": [0, 0, 1, 1], "start": [0, 1, 0, 1], "generators": {"L": CYCLE, "X": SWAP}},
        f"L = {CYCLE}\nX: 1 0 2 3\ninitial_state = [0, 1, 0, 1]\n",
        json.dumps(
            {"generators": [CYCLE, SWAP], "generator_names": ["L", "X"], "state": [0, 1, 0, 1]}
        )
        + "\n",
    ),
    "bare lists": (
        S4 | {"goal": [0, 1, 2, 3], "generators": {"g1": CYCLE, "g2": SWAP}},
        f"{[CYCLE, SWAP]}\n",
        f"{CYCLE}\n{SWAP}\n",
        "3 0 1 2\n1 0 2 3\n",
    ),
    "pegs": (
        {"kind": "peg", "board": ["#o#", "oo.", "#o#"]},
        'kind = "peg"\nboard = """\n   o\n o o .\n   o\n"""\n',
        'kind = "peg"\nboard = """\n,1,\n1,1,0\n,1,\n"""\n',
        'kind = "peg"\nboard = """\n x\nxxo\n x\n"""\n',
    ),
    "a triangle of pegs": (
        {"kind": "peg", "lattice": "triangle", "board": [".", "oo", "ooo"]},
        'kind = "peg"\nboard = """\n  .\n o o\no o o\n"""\n',
        'kind = "peg"\nboard = ".\\noo\\nooo"\n',
    ),
}
TEXTS = {
    f"{name} {n}": (keys, text)
    for name, (keys, *texts) in SAME.items()
    for n, text in enumerate(texts)
}


@pytest.mark.parametrize("case", TEXTS)
def test_a_text_gives_the_puzzle_that_it_means(case):
    keys, text = TEXTS[case]
    meant = sources.load(json.dumps(keys) + "\n")
    for saved in (text, "\ufeff" + text.replace("\n", "\r\n"), f"\n\n{text}\n\n"):
        puzzle = sources.load(saved)
        assert (puzzle.kind, puzzle.fields()) == (meant.kind, meant.fields())


def test_each_community_gets_its_own_metric_and_notation(cli):
    assert "1A9BF0C00: 81 moves" in cli("solve", "1A9BF0C").out
    assert "rank 0, 2 pushes: RR\n" in cli("solve", lines(*LEVEL)).out
    assert (
        "rank 0, 2 moves: B+1 A+2\n"
        in cli("solve", "ooBoAABoooooooox".replace("ooBoAABo", "AABoooBo")).out
    )


def test_a_kpuzzle_keeps_like_pieces_alike_and_each_pieces_own_orientations():
    text = json.dumps(KPUZZLE) + "\n"
    assert sizes(plywave.explore(text)) == [1, 5, 6]
    assert plywave.solve(text, scramble="R2 U").solution().moves == ["U'", "R2"]


def test_a_level_with_decoration_or_already_solved():
    assert plywave.solve(lines("#######", "#@$.#$#", "#######")).cost == 1
    assert plywave.solve(lines("#####", "#@* #", "#####")).cost == 0
    stuck = plywave.solve(lines("#####", "#$@.#", "#####"))
    assert (stuck.solved, "row 2, column 2" in stuck.message) == (False, True)


@pytest.mark.parametrize(
    ("text", "places", "names"),
    [
        (lines("; 1", *LEVEL, "", "; 2", "", *LEVEL), [2, 10], ["1", "2"]),
        (lines("Title: Set", "", *LEVEL, "Title: A", "", *LEVEL, "Title: B"), [3, 10], ["A", "B"]),
        (lines("Title: A", *LEVEL, "Title: B", *LEVEL), [2, 8], ["A", "B"]),
        (lines("5#|#@$.#|5#", "5#|#.$@#|5#"), [1, 2], ["Sokoban"] * 2),
        (lines("One", *GNOME, "", "Two", *GNOME), [2, 10], ["One", "Two"]),
        (lines("First", *CLASSIC, "", "Second", *CLASSIC), [2, 9], ["First", "Second"]),
        (lines(*LEVEL, "; 1", "", *LEVEL, "; 2"), [1, 8], ["1", "2"]),
        (lines("Card 1", *RUSH_ROWS, "", *RUSH_ROWS), [2, 9], ["Card 1", "Rush Hour"]),
        ("1 2\n3 0\n\n1 2 3\n0 4 5\n", [1, 4], ["Tiles 2x2", "Tiles 3x2"]),
        ("1A9BF0C classic\n4FEA134\n", [1, 2], ["classic", "4FEA13400"]),
        ('[[puzzles]]\nkind = "hanoi"\ndiscs = 1\nname = "a"\n' * 2, [1, 5], ["a", "a"]),
        ('{"kind": "hanoi", "discs": 1, "name": "a"}\n' * 2, [1, 2], ["a", "a"]),
    ],
)
def test_a_collection_gives_each_entry_its_line_and_name(text, places, names):
    entries = readers.read(text, "f")
    assert [entry.place for entry in entries] == [f"f, line {n}" for n in places]
    assert [entry.puzzle().name for entry in entries] == names


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        (lines(RUSH[:-1]), "must be square"),
        (lines(RUSH.replace("AA", "ZZ")), "no red car"),
        (lines(RUSH.replace("GGG", "GoG")), "two separate parts"),
        (lines(RUSH.replace("x", "Q")), "car 'Q' must be a straight line"),
        (lines(*(row.strip() for row in LEVEL)), "gap"),
        (lines(*LEVEL).replace(".", " "), "has 1 and 0"),
        (lines(*LEVEL).replace("@", " "), "needs one player"),
        (lines(*LEVEL).replace("$ ", "$?"), "'?' is not one of"),
        (lines(*LEVEL).replace("  ####", "\t####"), "a tab"),
        (lines("999999(999999#)|#@$.#|5#"), "too large"),
        (lines(*GNOME).replace(" .", ".."), "shape of the block"),
        ("1 2 3\n4 5\n7 8 6 0\n", "ragged"),
        ("1 2 3\n4 0 5\n7 8 8\n", "8 appears twice"),
        ("1 2 3 4 5 6 7 0\n", "must be square"),
        ("1 2 3 4 5 6 7 0 8 9 10 11\n", "must be square"),
        ("1 2 3 4 5 6 7 8 0 9 10 11 12 13 14 14\n", "14 appears twice"),
        ("1A9BF0C,4FEA134\n", "two codes"),
        ("a := (1,2,3);\nstart := (1,2,3);\n", "line 2: this must give the one start, as a"),
        ("G := Group((1,2,3));\nH := Group((3,4));\n", "second group"),
        ("(123)(45)\n", "with commas"),
        ("a := (0,1,2);\n", "at least 1"),
        ("a = [2,3,1]\nb = [2,1,3]\n", "each of 0 to 2"),
        (json.dumps({"blocks": [HUARONG[0] | {"directions": [0]}]}) + "\n", "directions"),
        ("3A9BF0C\n", "not a valid Klotski code"),
        ("1FFFFFFF5\n", "not a valid Klotski code"),
        (json.dumps({"blocks": HUARONG + HUARONG[-1:]}) + "\n", "block 10 overlaps block 9"),
        (json.dumps(KPUZZLE).replace("[1, 2, 0]", "[1, 1, 0]") + "\n", "does not permute"),
        ('{"kind": "hanoi",\n"discs": 3,}\n', "line 2, column 12: this is not valid JSON"),
        ('{"kind": "hanoi", "discs": 3, "discs": 4}\n', "given twice"),
        ('{"kind": "python", "plugin": "os"}\n', "unknown kind 'python'"),
        ('{"kind": ' + "[" * 100_000 + "\n", "nested too deeply"),
        ("(1,2)(2,3)\n", "disjoint cycles"),
        ("a = [0, 1, 2]\nb = [1, 1, 0]\n", "must list each of 0 to 2 once"),
        ('kind = "hanoi"\nstart = [[1, 2], [], []]\n', "line 2: a disc lies on a smaller"),
        ('kind = "jugs"\ncapacities = [3, 5]\ngoal = [4, 0]\n', "line 3: jug A must be at most 3"),
        ('kind = "river"\npeople = ["ann"]\nrowers = ["anne"]\n', "did you mean 'ann'"),
        ('kind = "peg"\nboard = "oo?"\n', "neither a peg"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_text_is_refused_with_its_place(text, phrase):
    with pytest.raises(PuzzleError, match=r"^the puzzle, line \d") as refusal:
        sources.load(text)
    assert phrase in str(refusal.value)


@pytest.mark.parametrize("first", ["12 oops 345", "AABB", f"#VALUE! {RUSH[:-1]} 3", f"#{RUSH[2:]}"])
def test_a_spoilt_first_entry_is_no_title_or_comment(first):
    bad, good = readers.read(lines(first, RUSH), "f")
    assert good.puzzle().kind == "rush"
    with pytest.raises(PuzzleError, match="f, line 1"):
        bad.puzzle()


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("1 2 3 4 5 6 7 0 8\n", "1 2 3 4 5 6 7 7 0\n"),
        ("1 2 3\n4 5 6\n7 0 8\n\n", "1 2 3\n4 5 6\n7 7 0\n\n"),
        ("123456708\n", "123456770\n"),
        (lines(RUSH), lines(RUSH.replace("GGG", "GoG"))),
        (lines(*RUSH_ROWS, ""), lines(*RUSH_ROWS, "").replace("GGG", "GoG")),
        (lines(*CLASSIC, ""), lines(*CLASSIC, "").replace("J", "B")),
        ("1A9BF0C\n", "3A9BF0C\n"),
    ],
)
@pytest.mark.parametrize("order", ["+-+-", "-+-+", "---+", "+----", "--+"])
def test_a_bad_entry_spoils_no_other(good, bad, order):
    entries = readers.read("".join(good if sign == "+" else bad for sign in order), "f")
    assert len(entries) == len(order)
    for sign, entry in zip(order, entries, strict=True):
        if sign == "+":
            assert entry.puzzle().fields() == sources.load(good).fields()
        else:
            with pytest.raises(PuzzleError):
                entry.puzzle()


@pytest.mark.parametrize("bad", ["5#|#@$x#|5#", "\nXXXXX\nX@$.X\nXXXXX\n"])
def test_a_spoilt_level_does_not_vanish(bad):
    _, spoilt, _ = readers.read(lines("5#|#@$.#|5#", bad, "5#|#@$.#|5#"), "f")
    with pytest.raises(PuzzleError, match="not one of Sokoban's marks"):
        spoilt.puzzle()


def test_a_spoilt_last_entry_under_headings_is_no_title():
    _, spoilt = readers.read("code,name\n1A9BF0C,classic\n4F-A134,other\n", "f")
    with pytest.raises(PuzzleError, match="line 3"):
        spoilt.puzzle()


def test_on_a_thinkfun_card_the_red_car_is_x():
    job = plywave.solve(lines("AA...O", "P..Q.O", "PXXQ.O", "P..Q..", "B...CC", "B.RRR."))
    assert (job.cost, job.solution().moves[-1], job.note) == (8, "X+3", "The red car is X.")


def test_a_huarong_layout_keeps_its_settings_however_they_are_spelt():
    keys = {"Blocks": HUARONG[:1], "escape_point": [2, 0], "metric": "step"}
    assert plywave.solve(json.dumps(keys) + "\n").cost == 3


def test_many_boards_in_one_list_on_one_line():
    boards = [[*range(turn % 9, 9), *range(turn % 9)] for turn in range(500)]
    assert [list(e.puzzle().start) for e in readers.read(json.dumps(boards), "f")] == boards


def test_a_format_can_be_forced():
    text = "1 2 0 3 4 5 6 7 8\n1 0 2 3 4 5 6 7 8\n"
    assert [entry.puzzle().kind for entry in sources.entries(text, second="puzzle")] == [
        "tiles",
        "tiles",
    ]
    assert sizes(plywave.explore(text, format="generators")) == [1, 2, 3]


@settings(max_examples=1500)
@given(
    text=st.sampled_from([json.dumps(KPUZZLE), *(text for _, text in TEXTS.values())]),
    forced=st.none() | st.sampled_from(list(readers.FORMATS)),
    random=st.randoms(use_true_random=True),
    scraps=st.lists(
        st.text(max_size=2) | st.sampled_from('\n\n ",.#=[](){}09|*@$-:;A\t²'), max_size=4
    ),
)
def test_a_mangled_text_is_refused_or_gives_puzzles_that_workers_can_rebuild(
    text, forced, random, scraps
):
    for scrap in scraps:
        at = random.randrange(len(text) + 1)
        text = text[:at] + scrap + text[at + random.choice([0, 1, 1, 4, 30]) :]
    puzzles = []
    with suppress(PuzzleError):
        puzzles += (entry.puzzle() for entry in readers.read(text, "mangled", forced))
    for puzzle in puzzles:
        definition = json.loads(json.dumps(puzzle.definition()))
        assert from_definition(definition).definition() == definition
