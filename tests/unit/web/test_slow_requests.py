"""Slow requests hold up only each other, and a status is not one of them."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import plywave
from plywave.db.database import Database
from plywave.jobs import job as job_module
from plywave.queries.walker import Walker

from support import known, reference
from support.harness import execute
from support.servers import TOKEN, wait_for
from support.web_server import serving


@pytest.fixture
def steps(monkeypatch):
    """The jobs that each step of a walk was in. A step of Klotski takes 5 ms of CPU more."""
    taken, branches = [], Walker.branches

    def slowly(walker, branch):
        taken.append(walker.stored.record.id)
        end = time.thread_time() + 0.005 * (walker.stored.record.kind == "blocks")
        while time.thread_time() < end:
            pass
        return branches(walker, branch)

    monkeypatch.setattr(Walker, "branches", slowly)
    return taken


def test_a_long_solution_is_walked_once_for_all_statuses(either_database, cli, steps):
    job = plywave.solve("klotski")
    first = job.to_json()["solution"]
    assert reference.replay(known.KLOTSKI, first["moves"])[0] == 112
    steps.clear()
    assert plywave.get_job(job.id).to_json()["solution"] == first
    assert (cli("jobs", "--json").status, steps) == (0, [])

    execute("UPDATE first_solutions SET data = substr(data, 1, 40)")
    assert plywave.get_job(job.id).to_json()["solution"] == first
    assert steps


def test_a_copy_that_cannot_be_kept_is_no_error(monkeypatch):
    monkeypatch.setattr(job_module, "_SLOW_WALK_SECONDS", 0)
    job = plywave.solve("zurg")
    execute(
        "CREATE TRIGGER no BEFORE INSERT ON first_solutions BEGIN SELECT RAISE(FAIL, 'no'); END"
    )
    assert job.to_json()["solution"]["cost"] == 60


def test_many_statuses_at_once_share_a_walk(steps):
    plywave.solve("klotski")
    with serving() as web, ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(web.get, ["/api/jobs/1"] * 20))
    assert {len(reply.json()["solution"]["moves"]) for reply in replies} == {112}
    assert len(steps) < 10 * 112


def test_slow_requests_starve_nothing_and_end_when_their_clients_leave(steps):
    def has_ended():
        before = len(steps)
        time.sleep(0.3)
        return len(steps) == before

    plywave.solve("klotski")
    plywave.solve("zurg")
    request = (
        b"GET /api/jobs/1/solutions?random=true&limit=1000 HTTP/1.1\r\nHost: localhost\r\n"
        + f"Authorization: Bearer {TOKEN}\r\n\r\n".encode()
    )
    with serving() as web:
        with ExitStack() as clients:
            for _ in range(45):  # each would take ten minutes
                client = socket.create_connection((web.base_url.host, web.base_url.port))
                clients.enter_context(client).sendall(request)
            wait_for(lambda: steps)
            wait_for(lambda: web.get("/healthz").json()["parts"]["database"] == "ok")
            assert web.get("/api/jobs/2").json()["solution"]["cost"] == 60
            assert not has_ended()
        wait_for(has_ended)


def test_health_answers_while_the_database_hangs(monkeypatch):
    with serving() as web, ExitStack() as later:
        hanging = [True]
        later.callback(hanging.clear)
        monkeypatch.setattr(Database, "leader", lambda _: wait_for(lambda: not hanging))
        assert web.get("/healthz").json()["parts"]["database"] == "unknown"
        wait_for(lambda: web.get("/healthz").json()["parts"]["database"] == "down", 20)
