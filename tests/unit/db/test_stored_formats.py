"""A database of each released format opens whole, with the same solutions at the same ranks.

Each dump in tests/stored holds the jobs below, and solutions.json has one solution of each. From
format 2 on, one job is stopped at a limit; from format 6 on, the first two are a batch with a bad
entry; from format 8 on, a census and a pack follow. Never regenerate a file: add one for a new
format.
"""

import json
import sqlite3
from collections import Counter
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

import plywave
from plywave.db.batches import Batches

from support import known, reference
from support.harness import (
    assert_matches_reference,
    assert_solutions_match,
    assert_unmarked_levels_are_whole,
    database,
)
from support.reference import Blocks, Bridge, Pancakes, Tiles
from support.reference_census import assert_boards_match, census_of, position_of
from support.reference_families import Gnome, Hanoi, Jugs, Pegs, Permutation, River, Rush, Sokoban

STORED = Path(__file__).parents[2] / "stored"
DUMPS = sorted(STORED.glob("*.sql"))
TURNS = {"P": ([1, 2, 0], [0, 0, 0]), "Q": ([1, 0, 2], [1, 0, 0])}
JOBS = [
    (known.ZURG, {"all": True, "budget": 70}),
    (Blocks(["AAB#", "CDB.", "...."], ["....", "....", "..AA"], "move"), {}),
    (Blocks(["AAB.", "C.B.", "C.D.", "EE.."], ["..AA", "....", "....", "..EE"], "slide", True), {}),
    (Tiles(3, (4, 1, 3, 0, 2, 5), (1, 2, 3, 4, 5, 0)), {"all": True, "budget": 8}),
    (Pancakes((3, 6, 1, 5, 2, 4)), {}),
    (Pancakes((2, 1, *range(18, 2, -1))), {}),
    # From format 2 on:
    (Rush(["oBBooo", "AAoCoo", "oooCoD", "oEEEoD"]), {"all": True, "budget": 4}),
    (Gnome(["#####", "#a*b#", "#c d#", "#  e#", "#-###", "    ."]), {"all": True, "budget": 2}),
    (Hanoi(((3, 2, 1), (), (), ()), ((), (), (), (3, 2, 1))), {}),
    (Jugs((3, 5), (0, 0), 4), {"all": True, "budget": 8}),
    (River(list("aaabbb"), 2, ["a", "b"], [], [{"who": "a", "by": "b"}]), {}),
    (Pegs(["o###", ".o##", "ooo#", "oooo"], lattice="triangle"), {}),
    (Sokoban(["#######", "#@    #", "# $$  #", "#  .. #", "#######"]), {}),
    (Permutation(TURNS, ((1, 1), (0, 0), (0, 1)), ((0, 0), (0, 0), (1, 0)), 2), {}),
]
# From format 3 on: the other strategies, symmetry in each family that has it, and distances.
MORE_JOBS = [
    (JOBS[4][0], {"strategy": "bounded"}),
    (JOBS[12][0], {"strategy": "bidirectional"}),
    (Blocks(["A..", "C..", "..B"], ["...", ".A.", "..."], "step"), {"symmetry": True}),
    (Tiles(3, (4, 1, 3, 7, 2, 6, 5, 8, 0), (1, 2, 3, 4, 5, 6, 7, 8, 0)), {"symmetry": True}),
    (Bridge({"a": 1, "b": 1, "c": 3, "d": 3}), {"symmetry": True}),
    (Jugs((3, 3, 5), (1, 0, 0), 4), {"symmetry": True}),
    *((JOBS[number][0], {"symmetry": True}) for number in (8, 11)),
    (
        Sokoban(["#######", "#@    #", "# $ $ #", "#     #", "# . . #", "#######"]),
        {"symmetry": True},
    ),
    (JOBS[8][0], {"name": "answered from job 9", "tags": "old"}),
    *((JOBS[number][0], {"keep": True}) for number in (3, 11)),
]
COUNTS = {"format-1": 6, "format-2": len(JOBS)}
COUNTS |= dict.fromkeys((f"format-{n}" for n in range(3, 9)), len(JOBS + MORE_JOBS))
BATCH = [("ä.txt, line 1", 1, None), ("ä.txt, line 2", None, "why"), ("ä.txt, line 3", 2, None)]
RECORDED = json.loads((STORED / "solutions.json").read_text())


@cache
def expected(number, mode, budget):
    return reference.search((JOBS + MORE_JOBS)[number][0], mode, budget)


def assert_whole(job, number):
    model, options = (JOBS + MORE_JOBS)[number]
    if "symmetry" not in options:
        assert_unmarked_levels_are_whole(job, model)
    if job.mode != "all" and "strategy" not in options:
        assert not any(level.partial for level in job.levels)
    if job.keep:
        distances = reference.distances(model)
        counts = Counter(distance for distance in distances.values() if distance is not None)
        assert dict(job.stats().distances) == counts
        assert job.hint().distance == distances[model.key(model.start)]
        assert job.hint(next(job.hardest())).distance == max(counts)
        return
    if options.keys() & {"strategy", "symmetry"}:
        assert (job.symmetries > 1) == ("symmetry" in options)
        assert_solutions_match(job, model, expected(number, job.mode, job.budget))
    else:
        assert_matches_reference(job, model, expected(number, job.mode, job.budget))
    assert job.solution(int(RECORDED[number]["rank"])).to_json() == RECORDED[number]
    assert job.to_json()["solution"] == job.solution().to_json()  # format 4 keeps a copy


def assert_boards_are_whole(census, pack):
    assert_boards_match(census, census_of("rush:4x3", "slide", 2), min_cost=1)
    wanted = census_of("blocks:4x3", "move", 0).wanted(min_cost=4)
    costs = [wanted[position_of(board.rows)][1] for board in pack.positions()]
    assert (len(costs), costs) == (3, [board.distance for board in pack.positions()])


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.stem)
def test_a_stored_database_opens_whole(home, dump):
    home.mkdir()
    with closing(sqlite3.connect(home / "plywave.db")) as connection:
        connection.executescript(dump.read_text())
    jobs = plywave.list_jobs(sort="id")
    if of_boards := jobs[COUNTS[dump.stem] :]:
        assert_boards_are_whole(*of_boards)
    assert len(of_boards) == (2 if dump.stem >= "format-8" else 0)
    for number, job in zip(range(COUNTS[dump.stem]), jobs[: COUNTS[dump.stem]], strict=True):
        is_stopped = job.status == "stopped"
        assert_whole(plywave.resume(job.id, max_states=10**6) if is_stopped else job, number)
    assert plywave.solve("zurg").id == len(jobs) + 1
    entries = Batches(database()).entries("0123456789ab")
    assert [(one.source, one.job_id, one.error) for one in entries] == (
        BATCH if dump.stem >= "format-6" else []
    )


@pytest.mark.parametrize("number", [0, 25])
def test_an_export_opens_whole(either_database, number):
    assert_whole(plywave.import_job(STORED / f"export-1-job-{number + 1}.plywave"), number)


def test_exports_with_boards_open_whole(either_database):
    files = (STORED / f"export-2-{name}.plywave" for name in ("census", "pack"))
    assert_boards_are_whole(*map(plywave.import_job, files))
