"""Files as people save them are read alike; bad ones get one line, status 2 and no job."""

import codecs
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plywave
from plywave.formats import sources
from plywave.puzzles import catalogue
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families import from_definition

from support import known

ROWS = known.BOARDS["klotski"]
GRID = "\n".join(ROWS) + "\n"
TOML = known.KLOTSKI.toml()
ZURG = known.ZURG.toml()


def read(tmp_path, content):
    path = tmp_path / "puzzle.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return sources.load(path)


def each_row(change, text=GRID):
    return "".join(f"{change(line) if len(line) == 4 else line}\n" for line in text.splitlines())


SAME_AS_KLOTSKI = {
    "plain": GRID,
    "zeros": GRID.replace(".", "0"),
    "no last newline": GRID.strip(),
    "crlf": GRID.replace("\n", "\r\n"),
    "cr": GRID.replace("\n", "\r"),
    "bom": codecs.BOM_UTF8 + GRID.encode(),
    "utf-16": GRID.replace("\n", "\r\n").encode("utf-16"),
    "windows title": f"L'\xe2ne rouge\n{GRID}".encode("cp1252"),
    "spaces": each_row(" ".join),
    "spaces between blocks": "A BB C\nA BB C\n. DD .\nE F G H\nE I J H\n",
    "tabs": each_row("\t".join),
    "commas": each_row(",".join),
    "semicolons": each_row(";".join),
    "indented": each_row("    {}  ".format),
    "blank lines": "\n\n" + GRID.replace("\n", "\n\n"),
    "title": f"My first puzzle\n{GRID}",
    "capital title": f"KLOTSKI\n{GRID}",
    "title as wide as a row": f"Easy\n{GRID}",
    "title set apart": f"TEST\n\n{GRID}",
    "underlined title": f"Level 1\n=======\n{GRID}",
    "comments": f"# from a book\n{GRID}; the end\n",
    "remarks": GRID.replace("ABBC", "ABBC  # top", 1).replace("EIJH", "EIJH // way out"),
    "toml with remarks": each_row("{} # row".format, TOML),
    "fenced": f"```\n{GRID}```\n",
    "toml": TOML,
    "toml with spaces": each_row(lambda row: "  " + " ".join(row), TOML),
    "toml with bom and crlf": codecs.BOM_UTF8 + TOML.replace("\n", "\r\n").encode(),
    "toml with a title": f"My first puzzle\n{TOML}",
    "toml in capitals": TOML.replace('kind = "blocks"', 'Kind = "BLOCKS"'),
    "toml goal in lower case": TOML.replace(".BB.", ".bb."),
    "toml with lists": f'kind = "blocks"\nboard = {ROWS}\ngoal = {known.EXIT}\n',
}


@pytest.mark.parametrize("form", SAME_AS_KLOTSKI)
def test_a_file_as_people_save_it(tmp_path, form):
    assert read(tmp_path, SAME_AS_KLOTSKI[form]).fields() == {
        "metric": "step",
        "rails": False,
        "board": GRID,
        "goal": "\n".join(known.EXIT) + "\n",
    }


def test_walls_in_a_spaced_row_are_no_remark(tmp_path):
    text = 'kind = "blocks"\nboard = "a # bb .\\n. . . . ."\ngoal = ".....\\n....a"'
    assert read(tmp_path, text).fields()["board"] == "a#bb.\n.....\n"


def test_a_title_names_the_job_and_letters_are_kept(tmp_path):
    puzzle = read(tmp_path, f"横刀立马 II\n{GRID.lower()}")
    assert (puzzle.name, puzzle.fields()["board"]) == ("横刀立马 II", GRID.lower())


@pytest.mark.parametrize("rows", ["1 2\\n3 0", " 1,2\\n3,_", "1\\t2\\r\\n\\n3\\t.", "12\\n30"])
def test_tiles_as_people_type_them(tmp_path, rows):
    assert read(tmp_path, f'kind = "tiles"\nboard = "{rows}"').start == (1, 2, 3, 0)


def tiles(board):
    return f'kind = "tiles"\nboard = """\n{board}\n"""\n'


BAD_FILES = {
    "ragged": (GRID.replace("EFGH", "EFG"), "line 4", "ragged"),
    "ragged first row": (GRID.replace("ABBC", "ABB", 1), "line 1", "ragged"),
    "ragged under a title": ("A title\n\n" + GRID.replace("EIJH", "EIJHH"), "line 7", "ragged"),
    "ragged toml": (TOML.replace("EFGH", "EFGHK"), "line 8", "ragged"),
    "ragged goal": (TOML.replace(".BB.\n.BB.", ".BB.\n.BB"), "line 16", "ragged"),
    "a sixth row": ("KKLL\n" + GRID, "line 1", "6 high", "put a blank line after it"),
    "a sixth row with a remark": ("KKLL # top\n" + GRID, "line 1", "6 high"),
    "a setting above a grid": ("Klotski\nmetric: move\n" + GRID, "line 2", "is a setting"),
    "a key above a grid": ('metric = "move"\n' + GRID, "line 1", "is a setting"),
    "the letter O for holes": ("ABBC\nABBC\nEDDH\nEFGH\nIOOJ\n", "line 5", "'O' is not a hole"),
    "misspelt budget among the toys": (ZURG + "budgt = 60\n", "line 9", "'budget' goes above"),
    "a toy of two words": (ZURG.replace("rex", "Mr Potato"), "line 7", "around its name"),
    "a toy with an accent": (ZURG.replace("rex", "Jos\xe9"), "line 7", "around its name"),
    "a time with a unit": (ZURG.replace("20", "20 min"), "line 7", "plain number"),
    "a colon": (ZURG.replace("rex =", "rex:"), "line 7", "needs an ="),
    "True": (TOML.replace("false", "True"), "line 3", "lower case"),
    "walled bare grid": (each_row("#{}#".format), "line 1", "write it in TOML"),
    "no big block": (GRID.replace("ABBC", "AKLC", 1), "line 1", "one 2x2 block"),
    "two parts": (GRID.replace("EIJH", "EIAH"), "line 5", "'A' is in two separate parts"),
    "parts that meet at a corner": (GRID.replace("EIJH", "EIFH"), "line 5", "two separate"),
    "a slip of case": (GRID.replace("ABBC", "aBBC", 1), "line 1", "'a' touches 'A'"),
    "spaces for holes": ("ABBC\nABBC\nEDDH\nEFGH\nI  J\n", "line 5", "a space is not a hole"),
    "underscores for holes": ("ABBC\nABBC\nEDDH\nEFGH\nI__J\n", "line 5", "'_' is not a hole"),
    "goal of another size": (TOML.replace("....\n", "", 1), "line 12", "does not fit"),
    "goal of another shape": (TOML.replace(".BB.\n.BB.", "BBBB\n...."), "line 15", "does not fit"),
    "goal on a wall": (TOML.replace("EIJH", "E#JH"), "line 16", "on a wall"),
    "goal of a stranger": (TOML.replace(".BB.", ".ZZ."), "line 15", "'Z'"),
    "empty goal": (TOML.replace(".BB.", "...."), "line 12", "no block"),
    "no goal": (TOML.partition("goal")[0], "'goal' is missing"),
    "unknown key": (TOML.replace("metric", "metrik"), "line 2", "did you mean 'metric'"),
    "unknown kind key": (TOML.replace("kind", "knid"), "line 1", "did you mean 'kind'"),
    "unknown kind": (TOML.replace("blocks", "block"), "line 1", "did you mean 'blocks'"),
    "unknown metric": (TOML.replace("step", "slid"), "line 2", "did you mean 'slide'"),
    "unknown table": (ZURG.replace("[times]", "[time]"), "line 4", "did you mean 'times'"),
    "rails as a word": (TOML.replace("false", '"maybe"'), "line 3", "true or false"),
    "no quotes": (TOML.replace('"blocks"', "blocks"), "line 1", "needs quotes"),
    "curly quotes": (TOML.replace('"blocks"', "\u201cblocks\u201d"), "line 1", "curly"),
    "open grid": (TOML.rpartition('"""')[0], "line 11", "never closed"),
    "toy with no time": (ZURG.replace("rex = 20", "rex ="), "line 7", "'rex =' has no value"),
    "bare toy": (ZURG.replace("rex = 20", "rex"), "line 7", "'rex' has no value"),
    "empty time": (ZURG.replace("20", '""'), "line 7", "'rex' has no time"),
    "zero time": (ZURG.replace("20", "0"), "line 7", "'rex'", "more than 0"),
    "negative time": (ZURG.replace("20", "-20"), "line 7", "'rex' is negative"),
    "long fraction": (ZURG.replace("20", "2.5000001"), "line 7", "6 decimal places"),
    "infinite time": (ZURG.replace("20", "inf"), "line 7", "a number such as"),
    "true as a time": (ZURG.replace("20", "true"), "line 7", "a number such as"),
    "huge time": (ZURG.replace("20", "9" * 30), "line 7", "at most"),
    "toy twice": (ZURG + "rex = 3\n", "line 9", "twice"),
    "budget among the toys": (ZURG + "budget = 60\n", "line 9", "above [times]"),
    "budget without =": ("budget 60\n" + ZURG, "line 1", "needs an ="),
    "negative budget": ("budget = -1\n" + ZURG, "line 1", "negative"),
    "no toys": (ZURG.partition("buzz")[0], "line 4", "1 to 100 toys"),
    "nobody crosses": (ZURG.replace("[2]", "0"), "line 2", "at least 1"),
    "escape in a name": ('name = "\\u001b[2J"\n' + ZURG, "line 1", "control character"),
    "tile twice": (tiles("1 2\n2 0"), "line 4", "twice"),
    "tile too large": (tiles("1 2\n4 0"), "line 4", "'4' is not a tile"),
    "tiles on one line": (tiles("1 2 3 4 5 6 7 0 8"), "line 2", "3 to a row"),
    "tile goal too small": (tiles("1 2\n3 0") + 'goal = "1 0"', "line 6", "does not fit"),
    "pancake twice": ('kind = "pancake"\nstack = [1, 2, 2]', "line 2", "twice"),
    "empty": ("", "empty"),
    "blank": (" \n\t\n", "empty"),
    "binary": (bytes(range(256)), "binary"),
    "picture": (b"\x89PNG\r\n\x1a\n\x00\x00", "binary"),
    "huge file": (GRID * 400_000, "8 MiB"),
    "huge": (TOML + "# filler\n" * 40_000, "too large"),
    "long line": ("a." * 5000 + "a = 1\n" + TOML, "line 1", "too long"),
    "nested": ("kind = " + "[\n" * 20_000, "nested too deeply"),
    "huge board": (f'kind = "blocks"\nboard = {["." * 40] * 40}\ngoal = "A"', "limit is 1,024"),
}


def assert_refused(ran, *phrases):
    assert (ran.status, ran.out) == (2, "")
    [line] = ran.err.splitlines()
    assert line.isprintable()
    for phrase in phrases:
        assert phrase in line
    assert plywave.list_jobs() == []


@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_file(cli, tmp_path, fault):
    content, *phrases = BAD_FILES[fault]
    (tmp_path / "bad").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert_refused(cli("solve", "bad"), "plywave: bad", *phrases)


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ("solve klotsky", "did you mean 'klotski'"),
        ("solve zurg.toml", "no such file; did you mean 'zurg'"),
        ("solve \x1b[2J", "unknown puzzle"),
        ("solve .", "this folder has no files"),
        ("solve /dev/zero", "too large"),
        ("explore pancakes:5", "did you mean 'pancake:5'"),
        ("explore pancake", "as in pancake:10"),
        ("explore pancake:0", "1 to 256"),
        ("explore tiles:4", "WIDTHxHEIGHT"),
        ("explore tiles:99x99", "2 to 256"),
        ("puzzles zerg", "did you mean 'zurg'"),
        ("solve klotski --metric moves", "did you mean 'move'"),
        ("solve zurg --metric move", "no choice of metric"),
        ("solve klotski --engine celeri", "did you mean 'celery'"),
        ("solve klotski --seen set", "--engine celery"),
        ("solve klotski --all", "needs a budget"),
        ("solve zurg --budget -1", "at least 0"),
        ("solve zurg --budget soon", "--budget"),
        ("solve zurg --workers 0", "at least 1"),
        ("solve zurg --bugdet 1", "--budget"),
        ("slove zurg", "'solve'"),
        ("status 7", "no job 7"),
        ("status " + "9" * 30, "at most"),
    ],
)
def test_a_bad_command_line(cli, line, phrase):
    assert_refused(cli(*line.split()), phrase)


def test_a_misspelt_file_name(cli, tmp_path):
    (tmp_path / "donkey.txt").write_text(GRID)
    assert_refused(cli("solve", "donky.txt"), "no such file; did you mean 'donkey.txt'")


@settings(max_examples=600)
@given(
    text=st.sampled_from([GRID, *map(catalogue.text, catalogue.names())]),
    random=st.randoms(use_true_random=True),
    scraps=st.lists(
        st.text(max_size=2) | st.sampled_from('\n".#=[]0B,\\-'), min_size=1, max_size=3
    ),
)
def test_a_mangled_file_is_refused_or_gives_a_puzzle_that_workers_can_rebuild(text, random, scraps):
    for scrap in scraps:
        at = random.randrange(len(text))
        text = text[:at] + scrap + text[at + random.choice([0, 1, 1, 4]) :]
    puzzle = None
    with suppress(PuzzleError):
        puzzle = sources.load(text + "\n")
    if puzzle:
        assert from_definition(puzzle.definition()).definition() == puzzle.definition()
