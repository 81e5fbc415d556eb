"""The HTTP API. Jobs are run by hand, a level at a time, so nothing here waits for a service."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from httpx_sse import connect_sse
from prometheus_client.parser import text_string_to_metric_families

import plywave
from plywave.db.leadership import Leadership
from plywave.scheduler.plan.context import Tuning
from plywave.web.schemas import responses

from support import known, reference
from support.harness import InlineEngine, database, execute, fake_redis, finish_job
from support.servers import TOKEN
from support.web_server import refused, serving

pytestmark = pytest.mark.quick

SIX_PANCAKES = reference.Pancakes((3, 6, 1, 5, 2, 4))


@pytest.fixture
def web():
    with serving() as client:
        yield client


def submit(web, puzzle, key=None, **options):
    headers = {"Idempotency-Key": key} if key else {}
    return web.post("/api/jobs", json={"puzzle": puzzle, **options}, headers=headers)


def run(job_id, on_progress=None, **tuning):
    engine = InlineEngine(fake_redis())
    return finish_job(job_id, engine, Tuning(levels_ahead=0, **tuning), on_progress)


def test_a_job_from_submission_to_deletion(either_database, web):
    made = submit(web, known.ZURG.toml(), all=True, budget=70, name="<script>", tags=["a"])
    assert (made.status_code, made.json()["status"]) == (201, "queued")
    assert "no scheduler" in made.json()["message"]
    refused(web.get("/api/jobs/1/solutions"), 409, "is queued")
    for action, status in (("pause", "paused"), ("resume", "queued")):
        assert web.post(f"/api/jobs/1/{action}").json()["status"] == status
    run(1)
    job = web.get("/api/jobs/1").json()
    assert job == plywave.get_job(1).to_json()
    assert (job.keys(), job["name"]) == (responses.Job.model_fields.keys(), "<script>")
    assert plywave.Progress().to_json().keys() == responses.Progress.model_fields.keys()
    assert web.get("/api/jobs?tag=a&status=done,failed").json() == [job]
    assert web.get("/api/jobs?family=tiles").json() == []
    assert "levels" not in web.get("/api/jobs?brief=true&limit=1000").json()[0]

    plans = web.get("/api/jobs/1/solutions?limit=1000").json()
    assert len(plans) == sum(reference.count_plans(known.ZURG, 70).values())
    assert all(reference.replay(known.ZURG, plan["moves"])[0] == plan["cost"] for plan in plans)
    assert web.get("/api/jobs/1/solutions?offset=3&limit=2").json() == plans[3:5]
    assert web.get(f"/api/jobs/1/solutions?offset={'9' * 5000}").json() == []
    assert web.get("/api/jobs/1/solutions?random=true&limit=1").json()[0] in plans
    begun = web.get("/api/jobs/1/solutions", params={"prefix": "buzz+rex>"}).json()
    assert begun == [plan for plan in plans if plan["moves"][0] == "buzz+rex>"] != []

    refused(web.post("/api/jobs/1/cancel"), 409, "is done")
    assert web.delete("/api/jobs/1").json() == {"id": 1, "deleted": True}
    assert refused(web.get("/api/jobs/1"), 404, "no job 1") == "no_such_job"


def test_a_second_board_is_what_the_request_says(web):
    boards = "1 2\n0 3\n\n0 2\n1 3\n"
    assert "--second" in web.post("/api/jobs", json={"puzzle": boards}).text
    run(web.post("/api/jobs", json={"puzzle": boards, "second": "goal"}).json()["id"])
    assert web.get("/api/jobs/1").json()["cost"] == 1
    batch = web.post("/api/batches", json={"puzzles": boards, "second": "puzzle"}).json()
    assert [bool(entry["job"]) for entry in batch["entries"]] == [True, True]


def test_a_retry_with_its_key_adds_nothing(either_database, web):
    with serving() as other, ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda client: submit(client, "zurg", "once"), [web, other] * 4))
    assert len({answer.json()["id"] for answer in answers}) == 1
    refused(submit(web, "klotski", "once"), 409, "another request")
    batch = {"json": {"puzzles": ["jam", "nothing", "jugs"]}, "headers": {"Idempotency-Key": "b"}}
    assert web.post("/api/batches", **batch).json() == web.post("/api/batches", **batch).json()
    assert len(plywave.list_jobs()) == 3


def test_a_batch_names_its_bad_entry_and_queues_the_rest(web):
    boards = "1 2 3 4 5 6 7 0 8\n1 2 3 4 5 6 7 7 0\n1 2 3 4 5 6 0 7 8\n"
    refused(submit(web, boards), 422, "/api/batches")
    batch = web.post("/api/batches", json={"puzzles": boards, "priority": 3}).json()
    assert [entry["job"] and entry["job"]["priority"] for entry in batch["entries"]] == [3, None, 3]
    assert "line 2" in batch["entries"][1]["error"]
    run(2)
    status = web.get(f"/api/batches/{batch['id']}").json()
    assert status["counts"] == {"queued": 1, "done": 1}
    assert [job["cost"] for job in status["jobs"]] == [None, 2]
    assert [entry["job"] for entry in status["entries"]][::2] == status["jobs"]
    assert status["entries"][1] == batch["entries"][1]


def test_a_batch_is_kept_until_it_is_deleted(either_database, web, cli, tmp_path):
    (tmp_path / "my.txt").write_text(boards := "1 2 3 4 5 6 7 0 8\n1 2 3 4 5 6 7 7 0\n" * 2)
    body = {"puzzles": boards, "source": "my.txt", "name": "Week"}
    path = f"/api/batches/{web.post('/api/batches', json=body).json()['id']}"
    for job_id in (1, 2):
        run(job_id)
    printed = cli("solve", "my.txt", "--name", "Week", "--csv").out
    ours, theirs = (
        list(csv.reader(t.splitlines())) for t in (web.get(f"{path}.csv").text, printed)
    )
    assert [row[1:] for row in ours] == [row[1:] for row in theirs]
    assert ours[1][5:7] == ["my.txt, line 1", f"Week: {plywave.solve(boards[:18]).name}"]

    def sources():
        return [entry["source"][-6:] for entry in web.get(path).json()["entries"]]

    plywave.delete(1)
    assert sources() == ["line 2", "line 3", "line 4"]
    execute("DELETE FROM batch_entries WHERE job_id = 2")  # as an earlier release left it
    assert sources() == ["line 2", "line 4", "job 2"]
    assert web.delete(path).json()["deleted"]
    refused(web.get(path), 404, "no batch")
    assert [job.id for job in plywave.list_jobs()] == [5, 4, 3]
    nothing = {"json": {"puzzles": "nothing"}, "headers": {"Idempotency-Key": "again"}}
    assert len({web.post("/api/batches", **nothing).json()["id"] for _ in range(2)}) == 1


def test_the_csv_of_jobs_is_the_commands(either_database, web, cli):
    plywave.solve_many(["jugs"] * 51, name="=Ärger", tags="Week_3")
    plywave.explore("pancake:5", name="No. 7")
    for query, flags, count in (
        ("", [], 52),
        ("family=pancake", ["--family", "pancake"], 1),
        ("sort=id&offset=2&limit=3", ["--sort", "id", "--offset", 2, "--limit", 3], 3),
        ("search=K_3 ärg", ["--search", "K_3 ärg"], 51),
        ("search=%237", ["--search", "#7"], 1),
        ("search=7", ["--search", "7"], 2),
        ("search=k%253", ["--search", "k%3"], 0),
    ):
        table = web.get(f"/api/jobs.csv?{query}")
        assert (table.text, table.text.count("\n")) == (cli("jobs", "--csv", *flags).out, count + 1)
    assert table.headers["content-type"] == "text/csv; charset=utf-8"
    refused(web.get("/api/jobs.csv?status=lost"), 422, "unknown status")


def test_equal_submissions_search_once_though_the_server_limits_both(web):
    for _ in range(2):
        submit(web, "klotski")
    submit(web, "klotski", max_states=5)
    lead = Leadership(database(), "only")
    assert lead.take()
    assert [ownership.id for ownership in lead.acquire([1, 2, 3])] == [1, 3]


def test_all_starts_needs_no_other_option(web, monkeypatch):
    assert submit(web, "jam", all_starts=True).json()["mode"] == "explore"
    assert plywave.solve_many(["jam"], wait=False, all_starts=True)[0].job.all_starts
    monkeypatch.setenv("PLYWAVE_URL", str(web.base_url))
    monkeypatch.setenv("PLYWAVE_TOKEN", TOKEN)
    assert plywave.submit("jam", all_starts=True).all_starts


def test_hints(web):
    plywave.explore("eight", keep=True)
    assert web.post("/api/jobs/1/hint").json()["distance"] == 31
    near = {"position": "1 2 3 4 5 6 0 7 8", "after": ["7l"]}
    assert web.post("/api/jobs/1/hint", json=near).json()["moves"] == ["8l"]
    refused(web.post("/api/jobs/1/hint", json={"after": "9x"}), 422, "move 1")


def events_of(web, job_id, last_id):
    """The name, id and data of each."""
    path, headers = f"/api/jobs/{job_id}/events", {"Last-Event-ID": last_id}
    with connect_sse(web, "GET", path, headers=headers) as source:
        yield from ((one.event, one.id, one.json()) for one in source.iter_sse() if one.data)


def test_events_resume_where_they_broke_off(web):
    heard = []
    submit(web, SIX_PANCAKES.toml())

    def listen_to_one_level(progress):
        if progress.phase == "searching" and progress.cost in (1, 3):
            for name, id, data in events_of(web, 1, heard[-1][0] if heard else ""):
                if name == "level":
                    heard.append((id, data))
                if name == "level" and data["cost"] == progress.cost:
                    break

    run(1, listen_to_one_level)
    assert len(heard) == 4
    *rest, (name, _, job) = events_of(web, 1, heard[-1][0])
    levels = [data for _, data in heard] + [data for _, _, data in rest]
    expected = reference.search(SIX_PANCAKES, "solve").levels
    assert [(level["cost"], level["states"]) for level in levels] == list(expected.items())
    assert (name, job) == ("end", plywave.get_job(1).to_json())
    assert web.get("/api/jobs/1/events").headers["content-type"].startswith("text/event-stream")


def test_watchers_hear_of_a_new_pass_and_of_deletion(web):
    submit(web, SIX_PANCAKES.toml())
    job = run(1, small_states=8)
    names = [name for name, _, _ in events_of(web, 1, "1-2")]
    assert (job.strategy, names) == ("bounded", ["reset", *["level"] * len(job.levels), "end"])
    events = events_of(web, submit(web, "zurg").json()["id"], "")
    assert next(events)[2]["status"] == "queued"
    plywave.delete(2)
    assert [name for name, _, _ in events] == ["deleted"]


def test_health_and_metrics_name_what_is_down(web, home):
    submit(web, "zurg")
    health = web.get("/healthz")
    parts = {"database": "ok", "redis": "down", "scheduler": "down", "workers": "unknown"}
    assert (health.status_code, health.json()["parts"]) == (503, parts)
    families = text_string_to_metric_families(web.get("/metrics").text)
    found = {(s.name, *s.labels.values()): s.value for one in families for s in one.samples}
    assert (found["plywave_jobs", "queued"], found["plywave_up", "redis"]) == (1, 0)
    assert found["plywave_http_request_seconds_count", "submit", "201"] == 1

    home.rename(home.with_name("elsewhere"))
    assert web.get("/healthz").json()["parts"]["database"] == "down"
    assert refused(web.get("/api/jobs/1"), 503, "cannot use the database") == "unavailable"


def test_damage_is_reported_and_holds_up_no_other_job(web):
    plywave.solve("zurg")
    execute("UPDATE graph_pages SET data = x'00'")
    assert refused(web.get("/api/jobs/1/solutions"), 500, "damaged") == "damaged"
    assert "damaged" in list(events_of(web, 1, ""))[-1][2]["message"]
    assert web.get("/api/jobs?brief=true").json()[0]["cost"] == 60


def test_openapi_lists_the_routes_that_users_rely_on(web):
    paths = web.get("/openapi.json").json()["paths"]
    ends = ["", "/events", "/solutions", "/pause", "/resume", "/cancel", "/hint"]
    assert {f"/api/jobs/{{id}}{end}" for end in ends} < paths.keys()
    names = [entry["name"] for entry in web.get("/api/puzzles").json()]
    assert "klotski" in names
    assert "klotski" in json.dumps(web.get("/api/dashboard/catalogue").json())
