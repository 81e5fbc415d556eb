"""Each documented environment variable has its effect. One real service shows most of them."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
import redis
from surface.entry_points import started
from surface.facts import shape

import plywave

STEPS = "start = 0\ndef moves(n): return [('up', n + 1)]\ndef is_goal(n): return n == {}\n"
SETTINGS = {
    "PLYWAVE_REDIS_PREFIX": "ours:",
    "PLYWAVE_TOKEN": "may-change",
    "PLYWAVE_READ_TOKEN": "may-look",
    "PLYWAVE_ALLOWED_HOSTS": "puzzles.example",
    "PLYWAVE_MAX_QUEUE": "2",
    "PLYWAVE_MAX_STATES": "5000",
    "PLYWAVE_MAX_TIME": "10m",
    "PLYWAVE_MAX_MEMORY": "64M",
}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def redis_server(socket):
    command = ["redis-server", "--port", "0", "--unixsocket", socket, "--save", ""]
    with subprocess.Popen(command, cwd=socket.parent, stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(socket.exists)
            with redis.Redis(unix_socket_path=str(socket)) as client:
                yield client
        finally:
            process.kill()


@pytest.fixture(scope="module")
def running_service():
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not on PATH")
    with ExitStack() as stack:
        # Not under tmp_path, since a socket's path must be short.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        first, shard = (stack.enter_context(redis_server(folder / name)) for name in "ab")
        for name in ("archive", "puzzles"):
            (folder / name).mkdir()
        settings = SETTINGS | {
            "PLYWAVE_HOME": str(folder / "home"),
            "PLYWAVE_REDIS_URL": f"unix://{folder}/a",
            "PLYWAVE_REDIS_SHARDS": f"unix://{folder}/b",
            "PLYWAVE_ARCHIVE_URL": str(folder / "archive"),
            "PLYWAVE_PUZZLE_PATH": str(folder / "puzzles"),
        }
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PLYWAVE_")}

        def start(part, *arguments, **own_settings):
            log = stack.enter_context((folder / f"{part}.log").open("w"))
            options = {"env": inherited | settings | own_settings, "stdout": subprocess.PIPE}
            return stack.enter_context(started(part, *arguments, stderr=log, **options))

        start("scheduler", PLYWAVE_LOG_LEVEL="warning", PLYWAVE_LOG_FORMAT="text")
        start("worker", "--concurrency", 1)
        url = re.search(r"http://[\d.]+:\d+", start("serve", "--port", 0).stdout.readline())[0]
        web = httpx.Client(base_url=url, headers=bearer("may-change"), trust_env=False, timeout=60)
        stack.enter_context(web)
        wait_until(lambda: web.get("/healthz").is_success)
        yield SimpleNamespace(
            settings=settings, folder=folder, redis=first, shard=shard, url=url, web=web
        )


@pytest.fixture
def service(running_service, monkeypatch):
    """This process gets the service's settings too."""
    for name, value in running_service.settings.items():
        monkeypatch.setenv(name, value)
    return running_service


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def refusal(response):
    return response.status_code, response.json()["code"]


def fail_a_job():
    """The worker lacks this file."""
    Path("elsewhere.py").write_text(STEPS.format(2))
    with pytest.raises(plywave.JobError) as raised:
        plywave.solve("elsewhere.py", engine="celery")
    return raised.value.job_id


def test_home(tmp_path, monkeypatch):
    plywave.submit("zurg")
    monkeypatch.setenv("PLYWAVE_HOME", str(tmp_path / "other"))
    assert plywave.list_jobs() == []
    assert (tmp_path / "other" / "plywave.db").is_file()


def test_database_url(tmp_path, monkeypatch):
    monkeypatch.setenv("PLYWAVE_DATABASE_URL", f"sqlite:///{tmp_path}/other.db")
    job = plywave.submit("zurg")
    monkeypatch.setenv("PLYWAVE_HOME", str(tmp_path / "other"))
    assert plywave.get_job(job.id).name == job.name
    assert (tmp_path / "other.db").is_file()


def test_numba_cache_dir(tmp_path, monkeypatch):
    """In a new process, since this one has its kernels already. The first one kept is enough."""
    cache = tmp_path / "cache"

    def kept():
        return any(path.is_file() for path in cache.rglob("*"))

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(cache))
    with started("check", "pancake:3", stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: kept() or process.poll() is not None)
        process.kill()
    assert kept()


def test_redis_url_and_prefix(service, cli):
    assert json.loads(cli("workers", "--json").out)
    assert service.redis.keys("ours:*")
    assert not service.redis.keys("plywave:*")


def test_a_worker_keeps_its_fields(service, cli):
    """The recorded surface has no worker to show."""
    plywave.solve("zurg", fresh=True)
    wait_until(lambda: plywave.list_workers()[0].job is None)
    types = {"name": "string", "version": "string", "refused": "boolean", "job": "null"}
    types |= {"task": "null", "tasks_done": "integer", "memory": "integer"}
    types |= {"rate": "number", "busy": "number"}
    expected = {f"workers $[].{field}": kind for field, kind in types.items()}
    for answer in (cli("workers", "--json").out, service.web.get("/api/workers").text):
        assert expected.items() <= shape("workers", json.loads(answer)).items()


def test_shards_and_archive(service):
    """A stopped job keeps its states. Each goes to a server by chance, so one job may miss."""

    def stop_a_job():
        assert plywave.explore("pancake:6", max_states=100).status == "stopped"
        return service.shard.keys("ours:*")

    wait_until(stop_a_job)
    assert any(path.is_file() for path in (service.folder / "archive").rglob("*"))


def test_puzzle_path(service, cli):
    listed = service.folder / "puzzles" / "listed.py"
    listed.write_text(STEPS.format(3))
    job = plywave.solve(listed, engine="celery")
    assert (job.service, job.cost) == (True, 3)
    failed = fail_a_job()
    assert plywave.get_job(failed).status == "failed"
    assert cli("watch", failed).status == 3


def test_url_and_token(running_service, cli, monkeypatch):
    monkeypatch.setenv("PLYWAVE_URL", running_service.url)
    assert cli("jobs").status == 3
    monkeypatch.setenv("PLYWAVE_TOKEN", "may-change")
    job = plywave.solve("zurg", name="from afar")
    assert running_service.web.get(f"/api/jobs/{job.id}").json()["name"] == "from afar"


def test_tokens(service):
    web, reader = service.web, bearer("may-look")
    assert refusal(web.get("/api/jobs", headers=bearer("wrong"))) == (401, "no_token")
    assert web.get("/api/jobs", headers=reader).status_code == 200
    submitted = web.post("/api/jobs", json={"puzzle": "zurg"}, headers=reader)
    assert refusal(submitted) == (403, "forbidden")


def test_allowed_hosts(service):
    assert service.web.get("/api/jobs", headers={"Host": "puzzles.example"}).status_code == 200
    other = service.web.get("/api/jobs", headers={"Host": "other.example"})
    assert refusal(other) == (403, "forbidden")


def test_max_queue(service):
    batch = service.web.post("/api/batches", json={"puzzles": ["zurg"] * 3, "fresh": True})
    assert refusal(batch) == (429, "busy")


def test_max_states_time_and_memory(service):
    asked = {"puzzle": "zurg", "max_states": 10**6, "time_limit": "1h", "memory": "1G"}
    job = service.web.post("/api/jobs", json=asked).json()
    assert (job["max_states"], job["time_limit"], job["memory_limit"]) == (5000, 600, 64 * 2**20)


def test_log_level_and_format(service):
    """The scheduler has both settings, and the worker has neither."""
    fail_a_job()
    wait_until(lambda: " warning " in (service.folder / "scheduler.log").read_text())
    assert " info " not in (service.folder / "scheduler.log").read_text()

    lines = list(map(json.loads, (service.folder / "worker.log").read_text().splitlines()))
    assert all(line.keys() >= {"time", "level", "event", "pid"} for line in lines)
    assert "info" in {line["level"] for line in lines}
