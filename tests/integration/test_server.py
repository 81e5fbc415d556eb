"""A real server in front of real workers, used from afar."""

import json
import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import httpx
import pytest

import plywave

from support import known, reference
from support.harness import assert_matches_reference, sizes
from support.servers import Redis, wait_for
from support.service import Service

TOKENS = {"PLYWAVE_TOKEN": "may-change", "PLYWAVE_READ_TOKEN": "may-look"}
SIX_PANCAKES = reference.Pancakes((3, 6, 1, 5, 2, 4))


@pytest.fixture
def service(request, tmp_path, postgresql):
    forks = getattr(request, "param", "fork") == "fork"
    with Redis() as redis, Service(tmp_path, redis, postgresql, forks=forks) as service:
        service.url = service.start_web(TOKENS)
        yield service


def from_afar(service, token="may-change"):
    """With neither the database nor Redis."""
    nowhere = {"PLYWAVE_DATABASE_URL": "nowhere", "PLYWAVE_REDIS_URL": "nowhere"}
    return patch.dict(os.environ, {"PLYWAVE_URL": service.url, "PLYWAVE_TOKEN": token, **nowhere})


def test_python_and_commands_work_unchanged_and_outlast_the_server(service, cli, tmp_path):
    (tmp_path / "mine.toml").write_text(SIX_PANCAKES.toml())
    (tmp_path / "near.txt").write_text("1 2 3\n4 5 6\n0 7 8\n")
    questions = [
        *("jobs --json", "jobs --family tiles --since 1d --max-cost 99", "status 1", "watch 1 -q"),
        *("solutions 1 --limit 3", "solutions 2 --offset 3 --json", "solutions 2 --per-goal"),
        *("show 1", "must-pass 1", "graph 2", "stats 3", "hardest 3", "hint 3 near.txt"),
        *("verify mine.toml f2", "status 99", "pause 1", "export 1 one.plywave"),
    ]
    with from_afar(service):
        reports = []
        job = plywave.solve("mine.toml", progress=reports.append, tags="far")
        assert_matches_reference(job, SIX_PANCAKES)
        assert [r.new_states for r in reports if r.phase == "searching"] == sizes(job)
        assert_matches_reference(plywave.solve(known.ZURG.toml(), all=True, budget=70), known.ZURG)
        assert sizes(plywave.explore("tiles:3x3", keep=True)) == known.LEVELS["tiles:3x3"]
        batch = plywave.solve_many(["jugs", "nothing", "klotski"])
        assert [result.job and result.job.cost for result in batch] == [6, None, 112]
        assert len(plywave.list_workers()) == 2
        assert "unset PLYWAVE_URL" in cli("gc").err
        answers = [cli(*question.split()) for question in questions]
    assert answers == [cli(*question.split()) for question in questions]
    assert [answer.status for answer in answers] == [0] * 13 + [1, 2, 2, 0]

    with from_afar(service, "may-look"):
        assert "may look" in cli("delete", 1).err
    with from_afar(service, "wrong"):
        assert "not this server's" in cli("jobs").err
    with from_afar(service):
        service.redis.client.config_set("maxmemory", 3 * 2**28)
        stopped = plywave.explore("pancake:9", max_states=1000, memory="9999G")
        assert stopped.memory_limit == 2**29
        service.kill(*service.workers)
        assert plywave.resume(stopped.id, max_states=10**6).max_states == 10**6
        levels = []

        def restart_the_server_once(progress):
            levels.extend([progress.new_states] * (progress.phase == "searching"))
            if len(levels) == 3 and progress.phase == "searching":
                service.kill(*service.webs)
                with patch.dict(os.environ, service.settings):
                    service.start(
                        "serve", "--port", service.url.rpartition(":")[2], settings=TOKENS
                    )
                    service.start_worker()

        assert plywave.watch(stopped.id, progress=restart_the_server_once).status == "done"
        assert levels == known.LEVELS["pancake:9"]


@pytest.mark.parametrize("service", ["command"], indirect=True)  # it also checks how each one ends
def test_schemathesis_finds_no_fault_and_health_names_each_part_that_dies(service):
    plywave.solve("klotski")
    plywave.explore("jugs", keep=True)
    # Chance must not delete the jobs above, and an open stream is no answer to check.
    left_out = ["--exclude-method", "DELETE", "--exclude-path-regex", "events$"]
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    tool = Path(sys.executable).with_name("schemathesis")
    examples = os.environ.get("FUZZ_EXAMPLES", "6")
    arguments = [tool, "run", f"{service.url}/openapi.json", "--checks", checks, *left_out]
    arguments += ["--header", "Authorization: Bearer may-change", "--seed", "1"]
    arguments += ["--max-examples", examples, "--phases", "examples,fuzzing", "--no-color"]
    ran = subprocess.run(
        arguments, capture_output=True, text=True, env=os.environ | {"NO_PROXY": "*"}
    )
    assert ran.returncode == 0, ran.stdout[-6000:]

    def down():
        parts = httpx.get(f"{service.url}/healthz", trust_env=False, timeout=30).json()["parts"]
        return {part for part, state in parts.items() if state == "down"}

    assert down() == set()
    for part in (*service.workers, *service.schedulers):
        part.terminate()
    wait_for(lambda: down() == {"workers", "scheduler"})
    service.redis.stop()
    assert down() == {"redis", "scheduler"}
    [web] = service.webs
    web.terminate()
    assert web.wait() == 0
    log = service.log_file.read_text()
    assert "may-change" not in log
    assert all(json.loads(line)["time"] for line in log.splitlines())
