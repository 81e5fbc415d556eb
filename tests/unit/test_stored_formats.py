"""A database of each released format opens whole, with the same solutions at the same ranks.

Each file in tests/stored is a dump of the jobs below, and solutions.json has one solution of each.
From format 2 on, one job is stopped at a limit. Never regenerate a dump: add one for a new format.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import plywave

import known
from harness import assert_matches_reference
from reference import Blocks, Pancakes, Tiles
from reference_families import Gnome, Hanoi, Jugs, Pegs, Permutation, River, Rush, Sokoban

DUMPS = sorted((Path(__file__).parents[1] / "stored").glob("*.sql"))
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


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.stem)
def test_a_stored_database_opens_whole(home, dump):
    home.mkdir()
    with closing(sqlite3.connect(home / "plywave.db")) as connection:
        connection.executescript(dump.read_text())
    recorded = json.loads(dump.with_name("solutions.json").read_text())
    count = 6 if dump.stem == "format-1" else len(JOBS)
    stored = zip(plywave.list_jobs()[::-1], JOBS[:count], recorded[:count], strict=True)
    for job, (model, _), solution in stored:
        if job.status == "stopped":
            job = plywave.resume(job.id, max_states=10**6)
        assert_matches_reference(job, model)
        assert job.solution(int(solution["rank"])).to_json() == solution
    assert plywave.solve("zurg").id == count + 1
