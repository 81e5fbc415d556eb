"""A batch held against a file. Hanoi with n discs takes 2^n - 1 moves, in one way."""

import json
from pathlib import Path

import pytest

import plywave

pytestmark = pytest.mark.quick

SOLVABLE, BLOCKED = "AABoooBooooooooo", "AABBoooooooooooo"


def corridor(pushes):
    wall = "#" * (pushes + 4)
    return f"{wall}\n#@${' ' * (pushes - 1)}.#\n{wall}\n"


@pytest.fixture
def levels():
    Path("levels").mkdir()
    for pushes in (10, 2):
        Path(f"levels/{pushes}.sok").write_text(corridor(pushes))
    return ["levels/10.sok", "levels/2.sok"]


def test_a_written_file_holds_until_a_level_changes_comes_or_goes(cli, levels):
    expect = ["--expect", "par.csv"]
    assert cli("solve", *levels, *expect)[::2] == (
        2,
        "plywave: par.csv: no such file; --update writes it\n",
    )
    assert cli("solve", *levels, BLOCKED, *expect, "--update").status == 0
    written = "source,cost,solutions\nlevels/2.sok,2,1\nlevels/10.sok,10,1\nthe puzzle,,0\n"
    assert Path("par.csv").read_text() == written
    assert cli("solve", BLOCKED, *levels, *expect)[:2] == (0, "3 puzzles: all as in par.csv.\n")

    Path(levels[1]).write_text(corridor(3))
    status, out, _ = cli("solve", *levels, "hanoi:3x3", *expect)
    assert (status, out.splitlines()[:-1]) == (
        1,
        [
            "levels/2.sok: expected cost 2 and 1 solution; found cost 3 and 1 solution",
            "hanoi:3x3: new, with cost 7 and 1 solution",
            "the puzzle: expected, but not among the puzzles",
        ],
    )
    first = json.loads(cli("solve", *levels, *expect, "--json").out)[0]
    assert (first["change"], first["found"]) == ("changed", {"cost": 3, "solutions": "1"})


def test_the_file_is_the_same_from_any_folder(levels, tmp_path, monkeypatch):
    plywave.expect([tmp_path / one for one in levels], "par.csv", update=True)
    monkeypatch.chdir("levels")
    assert plywave.expect(["2.sok", "./10.sok", "../levels/2.sok"], "../par.csv") == []
    Path("2.sok").write_text(corridor(4))
    plywave.expect(["10.sok", "2.sok"], "../par.csv", update=True)
    assert Path("../par.csv").read_text().split()[1:] == ["levels/2.sok,4,1", "levels/10.sok,10,1"]


def test_the_file_may_lie_among_the_levels_of_own_rules(cli):
    Path("count.py").write_text(
        "import plywave\n"
        "split = str.split\n"
        "def level(text):\n"
        "    down = lambda n: [('down', n - 1)] * (n > 0)\n"
        "    return plywave.Puzzle(start=int(text), moves=down, is_goal=lambda n: n == 0)\n"
    )
    Path("pack").mkdir()
    Path("pack/a.txt").write_text("3\n5\n")
    command = ["solve", "pack", "--rules", "count.py", "--expect", "pack/par.csv"]
    assert cli(*command, "--update").status == 0
    assert cli(*command)[:2] == (0, "2 puzzles: all as in pack/par.csv.\n")
    assert '"pack/a.txt, level 2",5,1' in Path("pack/par.csv").read_text()


def test_a_level_put_before_others_changes_only_its_own_row(cli):
    pack = f"; B\n{corridor(2)}\n; C\n{corridor(3)}"
    Path("pack.sok").write_text(pack)
    Path("table.csv").write_text(cli("solve", "pack.sok", "--csv").out)
    assert plywave.expect("pack.sok", "table.csv") == []
    plywave.expect("pack.sok", "par.csv", update=True)
    Path("pack.sok").write_text(f"; A\n{corridor(5)}\n{pack}")
    [new] = plywave.expect("pack.sok", "par.csv")
    assert (new.source, new.change, new.found["cost"]) == ("pack.sok, A", "new", 5)


@pytest.mark.parametrize(
    "saved",
    [
        b'\xef\xbb\xbfsource,cost,solutions\r\n"klotski","112","274,176,000"\r\n,,\r\n',
        b"sep=;\nPar scores;;\n\nSolution count;Source;Cost\n274.176.000;klotski;112,00\n",
        "source\tcost\tsolutions\tnote\nklotski\t112.0\t'274176000\n".encode("utf-16"),
    ],
)
def test_a_spreadsheet_may_have_saved_it(saved):
    Path("par.csv").write_bytes(saved)
    [gone] = [one for one in plywave.expect(SOLVABLE, "par.csv") if one.change == "gone"]
    assert (gone.source, gone.expected) == ("klotski", {"cost": 112, "solutions": 274_176_000})


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ("a,1,2.74E+08", "line 2: '2.74E+08', under solutions, may have been rounded"),
        ("a,1,92.000", "line 2: '92.000', under solutions, is not plainly one number"),
        ('a,"1,234",1', "line 2: '1,234', under cost, is not plainly"),
        ("a,1,63,848", "line 2: the header has 3 cells, but this row has 4"),
        ("a,1,1\na,2,1", "line 3: 'a' has other figures at par.csv, line 2"),
        ('"a,1,1', "this is not CSV"),
    ],
)
def test_a_doubtful_file_is_refused_before_any_search(cli, rows, complaint):
    Path("par.csv").write_text(f"source,cost,solutions\n{rows}\n")
    status, _, err = cli("solve", SOLVABLE, "--expect", "par.csv")
    assert (status, complaint in err, plywave.list_jobs()) == (2, True, [])


def test_an_update_keeps_remarks_and_guards_long_counts():
    # A lone block that crosses a board of 21 by 21 has 40-choose-20 ways.
    empty = ["." * 21] * 20
    board = {"kind": "blocks", "board": ["A" + "." * 20, *empty], "goal": [*empty, "." * 20 + "A"]}
    Path("par.csv").write_text("Stars;source;cost;solutions;Note\n3;the puzzle;40;1,4E+11;=easy\n")
    plywave.expect(board, "par.csv", update=True)
    assert Path("par.csv").read_text().splitlines() == [
        "source,cost,solutions,Stars,Note",
        "the puzzle,40,'137846528820,3,'=easy",
    ]
    assert plywave.expect(board, "par.csv") == []


def test_nothing_is_written_over_another_file_or_without_every_answer(cli, levels):
    update = ["--expect", "par.csv", "--update"]
    assert cli("solve", *levels, "absent.sok", *update).status == 2
    assert cli("solve", "klotski", "--max-states", 10, *update).status == 3
    assert not Path("par.csv").exists()
    status, _, err = cli("solve", levels[0], "--update", "--expect", levels[1])
    assert (status, "no table of expected results" in err) == (2, True)
    assert Path(levels[1]).read_text() == corridor(2)
    assert cli("solve", *levels, "--update").status == 2


def test_an_exploration_is_held_to_its_size(cli):
    assert cli("explore", "hanoi:3x3", "--expect", "size.csv", "--update").status == 0
    assert Path("size.csv").read_text() == "source,farthest,states\nhanoi:3x3,7,27\n"
