"""`plywave up`: every part on one machine."""

import re
import signal
import subprocess
from contextlib import ExitStack

import httpx
import psutil
import pytest

import plywave

from support import known
from support.executable import PLYWAVE, with_ctrl_c
from support.harness import alive, command, command_json, sizes
from support.servers import bearer, find, wait_for


@pytest.fixture
def up(tmp_path):
    find("redis-server")
    with ExitStack() as stack:
        log = stack.enter_context((tmp_path / "log").open("w"))

        def up():
            arguments = [PLYWAVE, "up", "--workers", "2", "--port", "0"]
            options = {"stdout": subprocess.PIPE, "stderr": log, "preexec_fn": with_ctrl_c}
            process = stack.enter_context(subprocess.Popen(arguments, text=True, **options))
            stack.callback(process.kill)
            printed = re.match(r"plywave is up at (\S+)/#token=(\w+),", process.stdout.readline())
            process.url, process.token = printed.groups()
            return process

        yield up


def parts(process, word=""):
    children = psutil.Process(process.pid).children(recursive=True)
    return [child for child in filter(alive, children) if word in " ".join(child.cmdline()[:5])]


def test_a_job_outlives_every_part_and_the_service_itself(up, tmp_path):
    job = plywave.submit("pancake:12", explore=True)
    service = up()
    assert "already running" in command("up").stderr
    wait_for(lambda: plywave.get_job(job.id).states > 10**5)
    names = ("redis-server", "plywave worker", "plywave scheduler", "plywave serve")
    victims = [part for name in names for part in parts(service, name)]
    assert len(victims) == 5
    for victim in victims:
        victim.kill()
    wait_for(lambda: plywave.get_job(job.id).states > 10**7)
    plywave.pause(job.id)  # or it could end before the web server is back
    ports = wait_for(lambda: [c.laddr for part in parts(service) for c in part.net_connections()])
    assert [f"http://{host}:{port}" for host, port in ports] == [service.url]
    with httpx.Client(base_url=service.url, trust_env=False, timeout=60) as web:
        assert web.get(f"/api/jobs/{job.id}", headers=bearer(service.token)).json()["service"]
        assert web.delete(f"/api/jobs/{job.id}").status_code == 401

    children = parts(service)
    plywave.resume(job.id)
    wait_for(lambda: plywave.get_job(job.id).status == "running")
    service.send_signal(signal.SIGINT)
    assert service.wait() == 0
    assert not any(map(alive, children))
    assert "plywave up" in plywave.get_job(job.id).message
    assert command_json("solve", "zurg")["engine"] == "local"

    assert up().token == service.token
    assert sizes(plywave.watch(job.id)) == known.LEVELS["pancake:12"]
    assert command_json("solve", "zurg")["service"]
    assert "states were lost" not in (tmp_path / "log").read_text()
    for log in (tmp_path / "log", *tmp_path.glob("home/service/*.log")):
        assert service.token not in log.read_text()


def test_it_survives_its_supervisor_and_unreadable_files_and_kill_9_leaves_nothing(up, home):
    service = up()
    stopped = plywave.explore("pancake:8", max_states=1000)
    [log] = home.glob("service/redis/**/*incr.aof")
    log.write_bytes(b"*junk\r\n" * 100)
    before = parts(service)
    parts(service, "supervisor")[0].kill()
    wait_for(lambda: not any(map(alive, before)))
    plywave.resume(stopped.id, max_states=10**6)
    assert sizes(plywave.watch(stopped.id)) == known.LEVELS["pancake:8"]

    children = parts(service)
    service.kill()
    wait_for(lambda: not any(map(alive, children)))
    assert plywave.list_workers() == []


def test_nothing_piles_up_when_its_redis_has_a_new_address_each_time(up, tmp_path, monkeypatch):
    monkeypatch.setenv("PLYWAVE_HOME", str(home := tmp_path / "with a space"))
    monkeypatch.setenv("PLYWAVE_WORKER_CACHE", str(cache := tmp_path / "cache"))
    service, log = up(), home / "service/redis"
    stopped = plywave.explore("pancake:8", max_states=1000)
    [first], children = cache.iterdir(), parts(service)
    for victim in [service, *parts(service, "plywave worker")]:
        victim.kill()
    wait_for(lambda: not any(map(alive, children)))
    plywave.gc()
    assert (log.exists(), first.exists()) == (True, False)

    first.mkdir()
    service = up()
    wait_for(lambda: not first.exists() and len(plywave.list_workers()) == 2)
    plywave.cancel(stopped.id)
    assert (plywave.gc().files > 10_000, log.exists()) == (True, True)
    service.terminate()
    service.wait()
    assert (plywave.gc().files > 0, log.exists(), list(cache.iterdir())) == (True, False, [])
