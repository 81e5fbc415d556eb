"""An error's body has the command line's words, and the facts to word it in any other way."""

import pytest

from support.harness import execute
from support.web_server import serving


@pytest.fixture
def web():
    with serving() as client:
        yield client


@pytest.mark.parametrize(
    ("given", "field", "error"),
    [
        ({"max_states": 0}, "max_states", "max-states must be at least 1"),
        ({"memory": "lots"}, "memory", "memory must be a size such as 500M or 8G, not 'lots'"),
        ({"name": "n" * 201}, "name", "--name: the name is longer than 200 characters"),
        ({"strategy": "bfz"}, "strategy", "unknown strategy 'bfz'; did you mean 'bfs'?"),
        (
            {"keep": True, "budget": 9},
            "keep",
            "--keep needs every position, so it cannot have a --budget",
        ),
    ],
)
def test_a_bad_option_is_the_field(web, given, field, error):
    body = web.post("/api/jobs", json={"puzzle": "zurg", **given}).json()
    assert (body["code"], body["field"], body["error"]) == ("bad_input", field, error)
    assert "".join(one if isinstance(one, str) else one["text"] for one in body["parts"]) == error


def test_a_mistake_in_the_text_has_its_place(web):
    body = web.post("/api/jobs", json={"puzzle": "ABBC\nABBC\n.DD\nEFGH\nEIJH"}).json()
    assert (body["field"], body["place"]["line"]) == (None, 3)
    assert body["error"].startswith("the puzzle, line 3: ragged grid")


def test_a_batch_keeps_the_parts_of_an_error_and_reads_an_earlier_releases_text(web):
    made = web.post(
        "/api/batches", json={"puzzles": "zurg", "all": True, "strategy": "bidirectional"}
    )
    [entry] = web.get(path := f"/api/batches/{made.json()['id']}").json()["entries"]
    assert entry["error"].startswith("--strategy bidirectional cannot be used")
    assert entry["error_parts"][0]["option"] == "strategy"
    execute("""UPDATE batch_entries SET error = '"plain"'""")
    [entry] = web.get(path).json()["entries"]
    assert (entry["error"], entry["error_parts"]) == ("plain", ["plain"])
