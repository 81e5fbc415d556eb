"""Scrambles, chosen moves and reduced solutions through a server."""

import pytest

import plywave

from support.harness import InlineEngine, fake_redis, finish_job
from support.web_server import refused, serving

pytestmark = pytest.mark.quick


@pytest.fixture
def web():
    with serving() as client:
        yield client


def test_scrambles_are_text_and_never_a_path(web, tmp_path):
    body = {"puzzles": "cube3", "scrambles": "1. R U\r\n2. Q\r\n", "moves": "U,R"}
    good, bad = web.post("/api/batches", json=body).json()["entries"]
    job = finish_job(good["job"]["id"], InlineEngine(fake_redis()))
    assert (job.solution().moves, job.stored.puzzle.max_moves) == (["U'", "R'"], 6)
    assert bad["error"].startswith("the scrambles, line 2: unknown move 'Q'")
    (tmp_path / "mine").write_text("R U\n")
    refused(web.post("/api/jobs", json={"puzzle": "cube3", "scrambles": "mine"}), 422, "'mine'")


def test_the_form_keeps_its_fields_while_the_scrambles_cannot_be_read(web):
    for scrambles in ("Q\nQ", "# none"):
        body = {"puzzle": "cube3", "scrambles": scrambles}
        found = web.post("/api/dashboard/preview", json=body).json()
        assert found["errors"]
        assert found["offers"].keys() >= {"scrambles", "moves"}


def test_reduced_solutions_are_listed_and_counted(web):
    plywave.solve("cube3", scramble="R L U D")
    [only] = web.get("/api/jobs/1/solutions?reduced=true").json()
    assert only["moves"] == ["U'", "D'", "R'", "L'"]
    queries = ("", "reduced=true", "prefix=D'")
    counts = [web.get(f"/api/jobs/1/solutions/count?{one}").json() for one in queries]
    assert counts == [{"solution_count": count} for count in "412"]
    plywave.solve("zurg")
    refused(web.get("/api/jobs/2/solutions?reduced=true"), 422, "for permutation puzzles")
