"""`watch` with several jobs, and the order of jobs by their farthest positions."""

import json

import pytest

import plywave

from support.web_server import run_queued

pytestmark = pytest.mark.quick

STUCK = {"kind": "blocks", "board": ["AB."], "goal": ["BA."]}


def test_it_waits_for_every_job_with_the_tag_and_for_no_other():
    waiting = [plywave.submit(name, tags="night").id for name in ("zurg", "hanoi:3x3")]
    other, told = plywave.submit("jam"), []
    plywave.pause(waiting[0])

    def act(ended, total):
        told.append((ended, total))
        if len(told) == 1:
            waiting.append(plywave.submit("pancake:4", tags="night").id)
        elif len(told) == 2:
            plywave.resume(waiting[0])
        if len(told) > 1 and waiting:
            run_queued(waiting.pop(0))

    jobs = plywave.watch(tag="night", progress=act)
    assert told == [(0, 2), (0, 3), (1, 3), (2, 3), (3, 3)]
    assert [(job.id, job.status) for job in jobs] == [(1, "done"), (2, "done"), (4, "done")]
    assert plywave.get_job(other.id).status == "queued"


def test_its_exit_status_is_that_of_a_batch(cli):
    plywave.solve("zurg", tags="good"), plywave.explore("hanoi:3x2", tags="good")
    plywave.solve(STUCK), plywave.cancel(plywave.submit("jam").id)
    status, out, _ = cli("watch", "--tag", "good", "--json")
    assert (status, [job["id"] for job in json.loads(out)]) == (0, [1, 2])
    assert (cli("watch", 1, 3).status, cli("watch", 4, "--tag", "good").status) == (1, 3)
    assert "3 puzzles: 1 cancelled, 1 solved, 1 explored." in cli("watch", 4, "--tag", "good").out
    assert [job.id for job in plywave.watch([2])] == [2]
    for arguments, complaint in (
        (["--tag", "god"], "no job has the tag god"),
        ([1, 9], "there is no job 9"),
        ([], "give a job's id"),
    ):
        status, _, err = cli("watch", *arguments)
        assert (status, complaint in err) == (2, True)


def test_jobs_sort_by_their_farthest_positions(either_database):
    for discs in (4, 2, 4):
        plywave.explore(f"hanoi:3x{discs}")
    plywave.solve("hanoi:3x5"), plywave.census("rush:4x4")
    found = [(job.id, job.farthest) for job in plywave.list_jobs(sort="-farthest")]
    assert found == [(3, 15), (1, 15), (5, 7), (2, 3), (4, None)]
