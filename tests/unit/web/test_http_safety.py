"""Who may use a server, and what it refuses."""

import pytest

import plywave
from plywave.common.settings import read_settings
from plywave.web import config
from plywave.web.routes import jobs
from plywave.web.routes import solutions as answers

from support.harness import execute
from support.web_server import refused, serving

ZURG = {"puzzle": "zurg"}


@pytest.fixture
def web():
    with serving() as client:
        yield client


@pytest.mark.parametrize("command", ["serve", "up"])
@pytest.mark.parametrize(
    ("arguments", "settings", "phrase"),
    [
        (["--host", ""], {}, "--host is empty"),
        ([], {"TOKEN": "same", "READ_TOKEN": "same"}, "must differ"),
        ([], {"MAX_STATES": "lots"}, "PLYWAVE_MAX_STATES must be a whole number"),
        ([], {"MAX_TIME": "long"}, "in PLYWAVE_MAX_TIME"),
        (["--port", "70000"], {}, "at most 65,535"),
    ],
)
def test_it_does_not_start_unsafely(cli, monkeypatch, command, arguments, settings, phrase):
    for name, value in settings.items():
        monkeypatch.setenv(f"PLYWAVE_{name}", value)
    status, _, error = cli(command, *arguments)
    assert (status, phrase in error) == (2, True), error


def test_a_port_in_use_is_named(cli, web):
    assert "already in use" in cli("serve", "--port", web.base_url.port).err


def test_every_route_needs_a_token_and_the_read_only_one_changes_nothing():
    plywave.submit("zurg")
    asking = {f"/api/dashboard/{path}" for path in ("preview", "text", "jobs/1/play")}
    asking |= {"/api/dashboard/jobs/1/refusal", "/api/jobs/1/hint"}
    with serving(token="all", read_token="look") as web:
        del web.headers["Authorization"]
        routes = [
            (method, path.format(id=1, table="levels"))
            for path, methods in web.get("/openapi.json").json()["paths"].items()
            for method in methods
            if path != "/healthz" and not path.endswith("events")
        ]
        assert len(routes) > 20

        def status(method, path, token):
            headers = {"Authorization": token} if token else {}
            return web.request(method, path, headers=headers).status_code

        for method, path in [*routes, ("get", "/api/jobs/1/events")]:
            assert {status(method, path, t) for t in ("", "Bearer al", "all", "Bearer")} == {401}
        for method, path in routes:
            changes = method != "get" and path not in asking
            assert (status(method, path, "Bearer look") == 403) == changes, path
        assert [job.status for job in plywave.list_jobs()] == ["queued"]
        assert status("post", "/api/jobs/1/cancel", "bearer all") == 200
        assert (status("get", "/", ""), status("get", "/healthz", "")) == (200, 503)


def test_another_sites_page_cannot_drive_it(web):
    own = str(web.base_url).rstrip("/")
    for headers in (
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "navigate"},
    ):
        refused(web.post("/api/jobs", json=ZURG, headers=headers), 403, "another site")
    for host in ("other.example", "localhost.other.example", "other.example@localhost", ""):
        refused(web.get("/api/jobs", headers={"Host": host}), 403, "does not answer to")
    refused(web.post("/api/jobs", content='{"puzzle": "zurg"}'), 415, "Content-Type")
    assert plywave.list_jobs() == []
    assert web.post("/api/jobs", json=ZURG, headers={"Origin": own}).status_code == 201
    page = web.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"})
    policy = page.headers["content-security-policy"].split("; ")
    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} < set(policy)


def test_which_names_it_answers_to(monkeypatch):
    monkeypatch.setenv("PLYWAVE_TOKEN", "word")
    monkeypatch.setenv("PLYWAVE_ALLOWED_HOSTS", "https://Puzzles.example/, lab:8700")
    names = ["localhost", "::1", "puzzles.example", "lab", "192.0.2.7", "other.example"]
    for host, count in (("127.0.0.1", 4), ("0.0.0.0", 5)):
        assert (
            list(filter(config.Config.from_settings(read_settings(), host).answers_to, names))
            == names[:count]
        )


def test_a_puzzle_or_position_is_never_a_path_or_code(web, tmp_path):
    board, code = tmp_path / "board.txt", tmp_path / "mine.py"
    (tmp_path / "zurg").write_text("1 2 3\n4 5 6\n7 0 8\n")
    board.write_text("1 2 3\n4 5 6\n7 0 8\n")
    code.write_text("open('ran', 'w')\n")
    plywave.explore("eight", keep=True)
    definition = '{"kind": "python", "plugin": "mine"}'
    for text in (str(board), "board.txt", "-", str(code), code.read_text(), definition):
        assert web.post("/api/jobs", json={"puzzle": text}).status_code == 422
        assert web.post("/api/batches", json={"puzzles": text}).json()["entries"][0]["job"] is None
        assert web.post("/api/dashboard/preview", json={"puzzle": text}).json()["puzzle"] is None
        assert web.post("/api/jobs/1/hint", json={"position": text}).status_code == 422
    assert web.post("/api/jobs", json=ZURG).json()["kind"] == "bridge"
    assert not (tmp_path / "ran").exists()
    for name in ("../server.py", "%2e%2e/server.py", str(board)):
        assert web.get(f"/static/{name}").status_code == 404


def test_a_commands_own_job_is_never_run_by_the_server(web):
    stopped = plywave.solve("klotski", max_states=100)
    refused(web.post(f"/api/jobs/{stopped.id}/resume", json={"max_states": 10**6}), 409, "machine")


def test_the_servers_limits_cap_a_jobs():
    with serving(max_states="1000", max_time="60s", max_memory="1M", max_queue="3") as web:

        def limits(path, **body):
            job = web.post(path, json=body).json()
            return job["max_states"], job["time_limit"], job["memory_limit"]

        high = {"max_states": 10**9, "time_limit": "8h", "memory": "8G"}
        assert limits("/api/jobs", **ZURG) == limits("/api/jobs", **ZURG, **high)
        assert limits("/api/jobs", **ZURG, max_states=5, time_limit=1) == (5, 1, 2**20)
        web.post("/api/jobs/3/pause")
        assert limits("/api/jobs/3/resume", **high) == (1000, 60, 2**20)
        web.post("/api/jobs/3/pause")
        execute("UPDATE jobs SET max_states = NULL, memory_limit = 9999999999")
        assert limits("/api/jobs/3/resume") == (1000, 60, 2**20)
        assert refused(web.post("/api/jobs", json=ZURG), 429, "limit of 3") == "busy"
        web.post("/api/jobs/3/pause")
        refused(web.post("/api/batches", json={"puzzles": ["jam"] * 2}), 429, "queue is full")
        refused(web.post("/api/jobs", json={"puzzle": "tiles:3x3", "explore": True}), 413, "1,000")
        assert len(plywave.list_jobs()) == 3


def test_what_is_too_large_or_malformed_is_refused_with_its_cause(web, monkeypatch):
    plywave.solve("klotski")
    as_json = {"headers": {"Content-Type": "application/json"}}
    refused(web.post("/api/jobs", json={"puzzle": "A" * 2**20}), 413, "1 MiB")
    refused(web.post("/api/jobs", content=iter([b" " * 2**19] * 3), **as_json), 413, "1 MiB")
    refused(web.post("/api/jobs", content="[" * 10**5, **as_json), 400, "pars")
    refused(web.post("/api/jobs", content='{"puzzle": ', **as_json), 422, "not valid JSON")
    refused(web.post("/api/jobs", content=r'{"puzzle": "\ud800"}', **as_json), 422, "")
    refused(web.post("/api/jobs", json=[]), 422, "JSON object")
    refused(web.post("/api/jobs", json=ZURG | {"budgt": 1}), 422, "unknown option 'budgt'")
    refused(web.post("/api/jobs", json=ZURG | {"all": "no"}), 422, "'all' in the body")
    refused(web.post("/api/jobs", json={"puzzle": "klotsky"}), 422, "did you mean 'klotski'")
    refused(web.post("/api/batches", json={"puzzles": "1 2 3 4 5 6 7 0 8\n" * 1001}), 413, "1,000")
    refused(web.get("/api/jobs/1/solutions?limit=1001"), 422, "1000")
    refused(web.get("/api/jobs?limit=101"), 422, "brief")
    refused(web.get("/api/jobs/1/solutions?offset=1e5"), 422, "must be a whole number, in digits")
    as_bytes = {"headers": {"Content-Type": "application/octet-stream"}}
    refused(web.post("/api/jobs", content="{}", **as_bytes), 415, "must be JSON")
    refused(web.post("/api/dashboard/text", content=bytes(2**20 + 1), **as_bytes), 413, "1 MiB")
    monkeypatch.setattr(answers, "MAX_MOVES", 1000)
    refused(web.get("/api/jobs/1/solutions?limit=9"), 413, "at most 8")
    monkeypatch.setattr(jobs, "MAX_WATCHERS", 0)
    refused(web.get("/api/jobs/1/events"), 429, "watchers")
