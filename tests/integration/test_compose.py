"""docker-compose.yml, without a Docker engine: check it, then run its commands as processes."""

import json
import os
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from support.executable import PLYWAVE
from support.harness import command_json
from support.servers import PostgreSQL, find, free_port, wait_for

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text()
SECRETS = {"REDIS_PASSWORD": "one", "POSTGRES_PASSWORD": "two", "PLYWAVE_TOKEN": "three"}


def config(settings):
    check = [find("docker-compose"), "--file", ROOT / "docker-compose.yml"]
    check += ["--env-file", os.devnull, "config"]
    others = {name: value for name, value in os.environ.items() if name not in SECRETS}
    return subprocess.run(check, env=others | settings, capture_output=True, text=True)


@pytest.fixture
def services():
    settings = {"WORKERS": "2", "PLYWAVE_MAX_TIME": "1h", "PLYWAVE_MAX_STATES": "99999"}
    return yaml.safe_load(config(SECRETS | settings).stdout)["services"]


@pytest.mark.parametrize("name", SECRETS)
def test_it_refuses_to_start_without_each_secret(name):
    others = {other: value for other, value in SECRETS.items() if other != name}
    for refusal in (config(others), config(others | {name: ""})):
        assert (refusal.returncode > 0, name in refusal.stderr) == (True, True)


def test_only_the_web_is_published_none_is_root_and_what_lasts_is_checked_and_kept(services):
    assert set(services) == {"redis", "postgres", "migrate", "scheduler", "worker", "web"}
    assert re.findall(r"^USER (.*)", DOCKERFILE, re.MULTILINE) == ["10001"]
    for name, service in services.items():
        published = [(port["host_ip"], port["target"]) for port in service.get("ports", [])]
        assert published == [("127.0.0.1", 8700)] * (name == "web")
        assert ("healthcheck" in service) == (name != "migrate")
        assert service["logging"]["options"].keys() == {"max-size", "max-file"}
        if "image" in service:
            assert (service["user"], len(service["volumes"])) == (name, 1)
    assert "PLYWAVE_DATABASE_URL" not in services["worker"]["environment"]


def test_its_commands_make_a_healthy_service(services, tmp_path):
    ports = {"redis": free_port(), "postgres": free_port(), "web": free_port()}
    [entry_point] = json.loads(re.search(r"^ENTRYPOINT (.*)", DOCKERFILE, re.MULTILINE)[1])
    # Only hosts and ports are changed: each container becomes a port on loopback.
    moved = {
        "redis-server": ["--bind", "127.0.0.1", "--port", str(ports["redis"])],
        "redis-cli": ["-p", str(ports["redis"])],
        "pg_isready": ["--port", str(ports["postgres"])],
    }

    def environment(name):
        def on_loopback(match):
            return f"@127.0.0.1:{ports[match[1]]}"

        given = services[name]["environment"].items()
        return os.environ | {k: re.sub(r"@(\w+):\d+", on_loopback, v) for k, v in given}

    def start(name, program, *arguments):
        path = PLYWAVE if program == "plywave" else find(program)
        line = [path, *moved.get(program, []), *arguments]
        line = ["127.0.0.1" if word == "0.0.0.0" else word for word in line]
        line += ["--port", str(ports["web"])] * ("serve" in arguments)
        return subprocess.Popen(
            line, env=environment(name), cwd=tmp_path, stdout=subprocess.DEVNULL
        )

    def is_healthy(name):
        return start(name, *services[name]["healthcheck"]["test"][1:]).wait() == 0

    with ExitStack() as stack:

        def run(name):
            for needed, how in services[name].get("depends_on", {}).items():
                if how["condition"] == "service_healthy":
                    wait_for(lambda needed=needed: is_healthy(needed))
            entry = [entry_point] if "build" in services[name] else []
            process = stack.enter_context(start(name, *entry, *services[name]["command"]))
            stack.callback(process.kill)
            return process

        # The PostgreSQL image has no command of ours: its entry point does this.
        made = services["postgres"]["environment"]
        assert (made["POSTGRES_USER"], is_healthy("postgres")) == ("plywave", False)
        server = stack.enter_context(PostgreSQL(made["POSTGRES_PASSWORD"], ports["postgres"]))
        server.new_database(made["POSTGRES_DB"])
        assert not is_healthy("redis")
        run("redis")
        assert run("migrate").wait() == 0
        assert not any(map(is_healthy, ("scheduler", "worker", "web")))
        run("scheduler")
        run("web")
        for _ in range(int(services["worker"]["deploy"]["replicas"])):
            run("worker")
        for name in ("scheduler", "worker", "web"):
            wait_for(lambda name=name: is_healthy(name))

        user = {"PLYWAVE_URL": f"127.0.0.1:{ports['web']}", "PLYWAVE_TOKEN": "three"}
        job = command_json("solve", "klotski", env=os.environ | user)
        assert (job["service"], job["solution_count"]) == (True, "274176000")
        assert (job["time_limit"], job["max_states"]) == (3600, 99999)
