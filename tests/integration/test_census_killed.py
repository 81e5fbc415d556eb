"""A census on real processes, through kill -9."""

import subprocess

import pytest

import plywave

from support.executable import PLYWAVE
from support.harness import command_json, execute
from support.servers import find, wait_for

# fogleman/rush counts as many components for this board, and as many solvable ones.
COMPONENTS, SOLVABLE = 130_299, 62_106


@pytest.mark.parametrize("engine", ["local", "celery"])
def test_a_census_that_is_killed_stores_the_rows_of_one_that_is_not(engine):
    if engine == "celery":
        find("redis-server")
    assert plywave.list_jobs() == []
    arguments = [PLYWAVE, "census", "rush:5x5", "--engine", engine, "--workers", "1", "-v"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        assert any("highest cost so far" in line for line in process.stderr)
        process.kill()
    wait_for(lambda: plywave.get_job(1).status == "paused")
    assert 0 < plywave.get_job(1).boards < SOLVABLE

    census = command_json("resume", 1, "--workers", 2)["census"]
    assert (census["components"], census["solvable"]) == (COMPONENTS, SOLVABLE)
    assert plywave.census("rush:5x5", fresh=True).census.to_json() == census
    rows = "SELECT cost, number, board, positions FROM plywave_boards WHERE job_id = {}"
    assert sorted(execute(rows.format(1))) == sorted(execute(rows.format(2)))
