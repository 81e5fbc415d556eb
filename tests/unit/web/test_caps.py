"""Wherever a server lowers a limit, it names its cap and the setting for that."""

import pytest

import plywave

from support.harness import command
from support.servers import TOKEN
from support.web_server import refused, run_queued, serving

HIGH = {"max_states": 10**9, "time_limit": "8h", "memory": "8G"}


def caps_in(response):
    lowered = response.json()["lowered"]
    assert all(one["setting"] in one["message"] for one in lowered)
    return {one["option"]: (one["most"], one["setting"]) for one in lowered}


def test_each_answer_lists_the_limits_that_were_lowered():
    expected = {
        "max_states": (1000, "PLYWAVE_MAX_STATES"),
        "time_limit": (60, "PLYWAVE_MAX_TIME"),
        "memory": (2**20, "PLYWAVE_MAX_MEMORY"),
    }
    with serving(max_states="1000", max_time="60s", max_memory="1M") as web:
        assert caps_in(web.post("/api/jobs", json={"puzzle": "zurg", "max_states": 1000})) == {}
        assert caps_in(web.post("/api/jobs", json={"puzzle": "zurg", **HIGH})) == expected
        assert caps_in(web.post("/api/batches", json={"puzzles": ["jam"], **HIGH})) == expected
        web.post("/api/jobs/1/pause")
        assert caps_in(web.post("/api/jobs/1/resume", json=HIGH)) == expected
        too_large = web.post("/api/jobs", json={"puzzle": "tiles:3x3", "explore": True})
        refused(too_large, 413, "PLYWAVE_MAX_STATES")


def test_a_remote_command_and_python_say_once_what_was_lowered(monkeypatch):
    told = "--max-states is lowered to 1,000 states, the most that this server allows; PLYWAVE_MAX_"
    with serving(max_states="1000") as web:
        monkeypatch.setenv("PLYWAVE_URL", str(web.base_url))
        monkeypatch.setenv("PLYWAVE_TOKEN", TOKEN)
        batch = command("submit", "zurg", "jugs", "--max-states", 5000)
        assert (batch.returncode, batch.stderr) == (0, f"plywave: {told}STATES sets that\n")
        plywave.pause(1)
        with pytest.warns(UserWarning, match=told):
            assert plywave.resume(1, max_states=5000).max_states == 1000


def test_a_job_goes_on_up_to_the_cap_and_then_once_that_is_raised(either_database):
    def resume(web, **limits):
        return web.post("/api/jobs/1/resume", json=limits)

    with serving(max_states="1000") as web:
        web.post("/api/jobs", json={"puzzle": "klotski", "max_states": 50})
        assert run_queued(1).status == "stopped"
        refused(resume(web), 409, "give a higher --max-states")
        assert caps_in(resume(web, max_states=10**9)) == {
            "max_states": (1000, "PLYWAVE_MAX_STATES")
        }
        stopped = run_queued(1)
        assert (stopped.status, stopped.states > 1000) == ("stopped", True)
        for limits in ({}, {"max_states": 60}, {"max_states": 10**9}):
            refused(resume(web, **limits), 409, "1,000 states, the most that this server allows")
        assert plywave.get_job(1).status == "stopped"
    with serving(max_states=str(2**40)) as web:  # more than a column of 32 bits would hold
        assert resume(web, max_states=2**50).json()["max_states"] == 2**40
        assert run_queued(1).solution_count == 274_176_000
