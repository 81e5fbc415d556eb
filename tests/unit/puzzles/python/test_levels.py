"""Levels under a rules file: how they are found, stored and searched."""

import json
from pathlib import Path

import pytest

import plywave
from plywave.puzzles.python import loading
from plywave.scheduler.run import inline

from support import reference
from support.barrels import MUDDY, RULES, SHUT, SPLIT, YARD, Barrels
from support.harness import assert_matches_reference, command, command_json


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "levels").mkdir()
    levels = {"b.txt": MUDDY, "a.txt": YARD, "c.txt": SHUT}
    for name, text in (levels | {".hidden": "?", "ReadMe.md": "?", "LICENSE": "?"}).items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def rules(tmp_path):
    """Writes the rules, with one part replaced and more lines at the end."""

    def write(more="", old="", new=""):
        (file := tmp_path / "mine.py").write_text(RULES.read_text().replace(old, new) + more)
        return file

    return write


@pytest.fixture
def no_engine(monkeypatch):
    monkeypatch.setattr("plywave.client.local.LocalClient._run_here", None)


@pytest.mark.parametrize("text", [YARD, MUDDY, SHUT])
def test_a_small_level_needs_no_engine_in_any_mode(text, no_engine):
    model = Barrels(text)
    assert_matches_reference(plywave.solve(text, rules=RULES), model)
    assert_matches_reference(plywave.solve(text, rules=RULES, all=True, budget=9), model)
    assert_matches_reference(plywave.explore(text, rules=RULES), model)


@pytest.mark.parametrize("text", [YARD, MUDDY])
def test_a_small_level_keeps_the_distances_of_its_real_positions(text, no_engine, monkeypatch):
    monkeypatch.setattr("plywave.scheduler.run.stand_ins._PAGE_SIZE", 7)
    job, model = plywave.explore(text, rules=RULES, keep=True), Barrels(text)
    played = []
    for _ in range(8):
        best = min(reference.search(model, "solve").counts, default=None)
        assert job.hint(after=played).distance == best
        name, _, model.start = max(model.moves(model.start))
        played.append(name)
        if model.is_goal(model.start):
            break


def test_a_level_that_proves_large_goes_to_an_engine_and_ranks_alike(monkeypatch):
    small = plywave.solve(YARD, rules=RULES)
    monkeypatch.setattr(inline, "_MOST_STATES", 5)
    large = plywave.solve(YARD, rules=RULES, workers=1)
    assert_matches_reference(large, Barrels(YARD))
    assert [one.moves for one in large.solutions()] == [one.moves for one in small.solutions()]
    assert plywave.solve(YARD, rules=RULES, max_states=3, workers=1).status == "stopped"


def test_a_folder_is_its_files_in_order_and_each_job_has_its_files_name(folder, rules):
    (folder / "mine.py").write_text(rules().read_text())
    results = plywave.solve_many(folder, rules=folder / "mine.py")
    assert [(Path(one.source).name, one.job.name) for one in results] == [
        (f"{name}.txt", name) for name in "abc"
    ]
    for result, text in zip(results, (YARD, MUDDY, SHUT), strict=True):
        assert_matches_reference(result.job, Barrels(text))
    with pytest.raises(plywave.InputError, match="a folder of 4 files, where one puzzle"):
        plywave.solve(folder, rules=RULES)


def test_a_folder_also_stands_for_ordinary_puzzles_but_hides_no_name(tmp_path):
    (folder := tmp_path / "zurg").mkdir()
    assert "has no files" in plywave.solve_many(folder)[0].error
    stacks = [reference.Pancakes((2, 1, 3)), reference.Pancakes((1, 3, 2))]
    for number, stack in enumerate(stacks):
        (folder / f"{number}.toml").write_text(stack.toml())
    for result, stack in zip(plywave.solve_many("zurg/"), stacks, strict=True):
        assert_matches_reference(result.job, stack)
    assert plywave.solve("zurg").kind == "bridge"


def test_split_makes_a_batch_of_a_file_however_it_was_saved(tmp_path, rules):
    (pack := tmp_path / "pack.txt").write_bytes(
        f"{YARD}\n{MUDDY}".replace("\n", "\r\n").encode("utf-16")
    )
    results = plywave.solve_many(pack, rules=rules(SPLIT))
    assert [(one.source, one.job.name) for one in results] == [
        (f"{pack}, level {number}", f"pack {number}") for number in (1, 2)
    ]
    assert_matches_reference(results[1].job, Barrels(MUDDY))
    assert_matches_reference(plywave.solve(pack, rules=rules(SPLIT), entry=1), Barrels(YARD))
    [result] = plywave.solve_many(pack, rules=rules("\nsplit = str.strip\n"))
    assert "pack.txt: mine.py: split gave" in result.error


def test_a_job_outlives_its_level_and_its_rules(folder, rules):
    job = plywave.solve(folder / "a.txt", rules=(file := rules()))
    (folder / "a.txt").unlink()
    file.write_text("raise SystemExit")
    assert command_json("status", job.id)["solution"]["moves"] == list(job.solution().moves)


def test_a_fault_names_its_line_and_its_level_and_spoils_no_other(folder, rules):
    (folder / "a.txt").write_text("no porter\n")
    (folder / "d.txt").write_text("@" + "." * 400 + "X\n")
    file = rules(
        old="        for name, (down", new="        1 / (x - 399)\n        for name, (down"
    )
    lines = file.read_text().splitlines()
    loads, moves = (1 + [part in one for one in lines].index(True) for part in ("[porter]", "399"))
    first, second, third, last = plywave.solve_many(folder, rules=file, workers=1)
    assert first.error.startswith(f"a.txt: mine.py, line {loads}: ValueError")
    assert (second.job.solved, third.job.solved, last.job.status) == (True, False, "failed")
    assert f"d.txt: mine.py, line {moves}: ZeroDivisionError" in last.job.message
    assert "task" not in last.job.message


@pytest.mark.parametrize("options", [[], ["--symmetry"]])  # inline, and in worker processes
def test_what_rules_print_stays_out_of_the_json(folder, rules, options):
    loop = "        for name, (down"
    file = rules("\nprint('loaded')\n", loop, f"        print('moving')\n{loop}")
    ran = command("solve", folder / "a.txt", "--rules", file, "--json", *options)
    assert json.loads(ran.stdout)["cost"] == min(reference.search(Barrels(YARD), "solve").counts)
    assert {"loaded", "moving"} <= set(ran.stderr.split())


def test_a_time_limit_stops_rules_that_never_return(rules):
    loop = "        for name, (down"
    file = rules(old=loop, new=f"        while x == 399:\n            pass\n{loop}")
    texts = ["@" + "." * 400 + "X\n", YARD]
    endless, other = plywave.solve_many(texts, rules=file, workers=1, time_limit=0.3)
    assert (endless.job.status, other.job.status) == ("stopped", "done")


def test_no_level_sees_what_another_left_in_a_variable(folder, rules):
    walls = "    WALLS.update(square for square in marks if marks[square] == '#')\n"
    floor = '    floor = {square for square, mark in marks.items() if mark != "#"}\n'
    file = rules("\nWALLS = set()\n", floor, f"{walls}    floor = marks.keys() - WALLS\n")
    results = plywave.solve_many([SHUT, YARD, MUDDY], rules=file)
    assert_matches_reference(results[2].job, Barrels(MUDDY))


def test_a_level_whose_states_grow_gets_room_for_them(tmp_path):
    (file := tmp_path / "trail.py").write_text(
        "import plywave\n"
        "def level(text):\n"
        "    moves = lambda trail: [('on', (*trail, 1))] * (len(trail) < 300)\n"
        "    return plywave.Puzzle(start=(), moves=moves, is_goal=lambda s: len(s) == int(text))\n"
    )
    assert plywave.solve("300\n", rules=file).cost == 300


@pytest.mark.parametrize("far", ["yield 'on', at + 1, 1", "yield at + 1", "yield at, at + 1"])
def test_a_move_of_another_form_far_from_the_start_is_taken_or_refused(tmp_path, far):
    (file := tmp_path / "road.py").write_text(
        "import plywave\n"
        "def moves(at):\n"
        f"    if at == 300: {far}\n"
        "    else: yield 'on', at + 1\n"
        "level = lambda text: plywave.Puzzle(start=0, moves=moves, is_goal=int(text).__eq__)\n"
    )
    [result] = plywave.solve_many("400\n", rules=file, workers=1)
    if "'on'" in far:
        assert (result.job.cost, result.job.solution_count) == (400, 1)
    else:
        assert "for the state 300; yield a name as text" in result.job.message


def test_a_false_claim_of_a_level_is_caught(tmp_path):
    (file := tmp_path / "slope.py").write_text(
        "import plywave\n"
        "def level(text):\n"
        "    moves = lambda at: [('on', at + 1)] + [('back', at - 1)] * (at not in (0, 350))\n"
        "    return plywave.Puzzle(start=0, moves=moves, is_goal=(400).__eq__, reversible=True)\n"
    )
    with pytest.raises(plywave.JobError, match="a move leads from 349 to 350, but none leads back"):
        plywave.solve("any\n", rules=file, workers=1)


def test_a_board_of_a_level_is_a_puzzle_file_of_its_own(tmp_path):
    [board] = plywave.explore(YARD, rules=RULES, keep=True).hardest(limit=1)
    (file := tmp_path / "hardest.py").write_text(board.to_puzzle())
    assert plywave.solve(file, workers=1).cost == board.distance


def test_rules_are_found_by_name_and_refused_clearly(folder, rules, monkeypatch):
    monkeypatch.setenv("PLYWAVE_PUZZLE_PATH", str(RULES))
    best = plywave.solve(YARD, rules="barrels").solution().moves
    loading._levels.clear()
    assert plywave.verify(folder / "a.txt", best, rules="barrels").excess == 0
    for given, problem in {
        "barels": "did you mean 'barrels'",
        "gone.py": "no such file of rules",
        folder / "a.txt": "name ends in .py",
        rules(old="def level", new="def stage"): r"it has no level\(text\)",
    }.items():
        with pytest.raises(plywave.InputError, match=problem):
            plywave.solve_many(folder, rules=given)
    with pytest.raises(plywave.InputError, match="these are rules, which need levels"):
        plywave.solve(RULES)


def test_a_batch_that_is_submitted_queues_only_what_is_not_small(folder, monkeypatch):
    monkeypatch.setattr(inline, "_MOST_STATES", 20)
    results = plywave.solve_many([YARD, SHUT], rules=RULES, wait=False)
    assert [one.job.status for one in results] == ["queued", "done"]


def test_the_command_puts_levels_on_a_sheet(folder, tmp_path):
    (folder / "c.txt").unlink()
    done = command("sheet", folder, "--rules", RULES, "--out", tmp_path / "sheet.html")
    assert (done.returncode, done.stderr) == (0, "")
    assert "has 2 puzzles" in done.stdout
