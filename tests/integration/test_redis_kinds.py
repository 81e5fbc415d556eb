"""Redis as hosts offer it: clustered, restricted, shared or small."""

import pytest

import plywave
from plywave.store.backends.redis_probe import COMMANDS

from support import known, reference
from support.harness import assert_matches_reference, sizes
from support.servers import Redis, free_port, wait_for
from support.service import Service
from support.web_server import serving

pytestmark = pytest.mark.long

FAR_STACK = reference.Pancakes((2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11))
NEEDED = sorted({command.split()[0] for command in COMMANDS} | {"MULTI", "EXEC"})


def forbid_all_but_what_is_needed(server):
    """INFO goes too. The test's own client becomes a user who may still do anything."""
    server.client.execute_command("ACL SETUSER tester on >word ~* +@all")
    server.client.execute_command("ACL SETUSER default -@all", *(f"+{name}" for name in NEEDED))
    server.client = type(server.client).from_url(server.url, username="tester", password="word")


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--cluster-enabled", "yes", "--bind", "127.0.0.1", "--cluster-port", "PORT"], "Cluster"),
        (["--replicaof", "127.0.0.1", "PORT"], "read only replica"),
        (["--rename-command", "BRPOP", ""], "lacks the command BRPOP"),
        (["--user", "default", "on", "nopass", "~*", "+@all", "-getrange"], "'getrange' command"),
        (["--user", "default", "on", "nopass", "~theirs:*", "+@all"], "no permissions to access"),
    ],
    ids=["cluster", "replica", "renamed", "command", "keys"],
)
def test_one_that_jobs_cannot_use_is_refused_by_name(cli, monkeypatch, options, phrase):
    port = str(free_port())
    with Redis(options=[port if word == "PORT" else word for word in options]) as server:
        monkeypatch.setenv("PLYWAVE_REDIS_URL", server.url)
        for command in ("scheduler --check", "worker --check", "scheduler", "worker", "solve zurg"):
            status, _, error = cli(*command.split())
            assert (status, phrase in error) == (3, True), error
        with serving() as web:
            wait_for(lambda: web.get("/healthz").json()["parts"]["redis"] == "down")


def test_the_checks_see_a_redis_that_is_too_full_for_jobs(cli, monkeypatch, redis):
    monkeypatch.setenv("PLYWAVE_REDIS_URL", redis.url)
    with serving() as web:
        wait_for(lambda: web.get("/healthz").json()["parts"]["redis"] == "ok")
        redis.client.setrange("someone else's", 60 * 2**20, b"!")
        redis.client.config_set("maxmemory", redis.client.info()["used_memory"] + 2**22)
        wait_for(lambda: web.get("/healthz").json()["parts"]["redis"] == "down")
    for part in ("scheduler", "worker"):
        assert "Redis is full" in cli(part, "--check").err


def test_a_job_that_fills_what_others_left_stops_and_lets_the_next_finish(tmp_path):
    with (
        Redis(options=["--maxmemory", "48mb"]) as server,
        Service(tmp_path, server, workers=1, forks=True) as service,
    ):
        server.client.setrange("someone else's", 24 * 2**20 - 99, b"!")
        huge = plywave.submit("pancake:30", explore=True)
        wait_for(
            lambda: any("is full" in e["cause"] for e in service.events(event="jobs must wait"))
        )
        assert plywave.solve("zurg").cost == 60
        wait_for(lambda: plywave.get_job(huge.id).status == "stopped")
        assert "room that Redis had left" in plywave.get_job(huge.id).message
        assert server.client.exists("someone else's")


def test_every_command_that_is_needed_is_in_redis_6_0(redis):
    documented = redis.client.execute_command("COMMAND DOCS", *NEEDED)
    assert len(documented) == len(NEEDED)
    assert max(about[b"since"] for about in documented.values()) < b"6.1"


def test_with_no_info_and_only_those_commands_states_overflow_to_the_archive(tmp_path):
    archive = {"PLYWAVE_ARCHIVE_URL": str(tmp_path / "archive")}
    with Redis(options=["--maxmemory", "5mb"]) as server:
        forbid_all_but_what_is_needed(server)
        with Service(tmp_path, server, workers=1, settings=archive, forks=True) as service:
            assert_matches_reference(plywave.solve("zurg", seen="set"), known.ZURG)
            assert plywave.solve("klotski", seen="set").solution_count == 274176000
            job = plywave.solve(FAR_STACK.toml(), strategy="bfs", seen="packed")
            assert sizes(job) == known.LEVELS["pancake:11"][: job.cost + 1]
            assert server.client.info("errorstats")["errorstat_OOM"]["count"]
            assert not service.events(event="states were lost")

            [scheduler] = service.schedulers
            server.client.execute_command("ACL SETUSER default -blpop")
            assert (scheduler.wait(60), "'blpop' command" in service.log_file.read_text()) == (
                3,
                True,
            )


def test_with_no_info_and_no_archive_a_job_that_fills_it_stops(tmp_path):
    with Redis(options=["--maxmemory", "8mb"]) as server:
        forbid_all_but_what_is_needed(server)
        with Service(tmp_path, server, workers=1, forks=True):
            assert "room that Redis had left" in plywave.explore("pancake:30").message
            assert plywave.solve("zurg").cost == 60
