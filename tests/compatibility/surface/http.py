"""What the server really answers: statuses, fields, error codes, events and metrics."""

import json
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families
from surface.facts import shape
from surface.homes import ALL, FLIPS, KEPT, SOLVED, STOPPED

import plywave

from support.web_server import serving

PAGES = [
    "/api/jobs",
    "/api/jobs?brief=true",
    f"/api/jobs/{SOLVED}",
    f"/api/jobs/{ALL}/solutions",
    "/api/puzzles",
    "/api/service",
    "/api/workers",
    "/healthz",
]
AS_JSON = {"Content-Type": "application/json"}
# Those for tokens and for a full queue are in test_released_settings.py.
ERRORS = {
    "a bad puzzle": ("POST", "/api/jobs", {"json": {"puzzle": "nonsense"}}),
    "an unknown option": ("POST", "/api/jobs", {"json": {"puzzle": "zurg", "nonsense": 1}}),
    "broken JSON": ("POST", "/api/jobs", {"content": "{", "headers": AS_JSON}),
    "a body that is not JSON": ("POST", "/api/jobs", {"content": "zurg"}),
    "too many positions": ("POST", "/api/jobs", {"json": {"puzzle": "tiles:4x4", "explore": True}}),
    "another site": ("GET", "/api/jobs", {"headers": {"Origin": "http://other.example"}}),
    "an unknown job": ("GET", "/api/jobs/999", {}),
    "an unknown route": ("GET", "/api/nonsense", {}),
    "a wrong method": ("PUT", "/api/jobs", {}),
    "an unfinished job": ("GET", f"/api/jobs/{STOPPED}/solutions", {}),
    "cancelling a finished job": ("POST", f"/api/jobs/{SOLVED}/cancel", {}),
}


def observe(cli):
    with serving() as client:
        return _answers(client) | _errors(client) | _events(client) | _metrics(client)


def _answers(client):
    facts = {}

    def ask(method, route, id=None, **options):
        response = client.request(method, route.format(id=id), **options)
        facts[f"{method} {route}"] = response.status_code
        facts.update(shape(f"{method} {route}", response.json()))
        return response.json()

    for page in PAGES:
        ask("GET", page)
    ask("POST", "/api/jobs/{id}/hint", KEPT, json={})
    job = ask("POST", "/api/jobs", json={"puzzle": "breakfast"})
    for action in ("pause", "resume", "cancel"):
        ask("POST", "/api/jobs/{id}/" + action, job["id"])
    ask("DELETE", "/api/jobs/{id}", job["id"])
    batch = ask("POST", "/api/batches", json={"puzzles": ["breakfast", "nonsense"]})
    ask("GET", "/api/batches/{id}", batch["id"])
    for page in ("/", "/metrics", f"/api/jobs/{SOLVED}/events"):
        facts[f"GET {page}"] = client.get(page).headers["Content-Type"].partition(";")[0]
    return facts | {"HEAD /healthz": client.head("/healthz").status_code}


def _errors(client):
    def submit(puzzle):
        return client.post("/api/jobs", json={"puzzle": puzzle}, headers={"Idempotency-Key": "k"})

    facts = {"a retry gets the same job": submit("jam").json()["id"] == submit("jam").json()["id"]}
    responses = {
        name: client.request(how, url, **rest) for name, (how, url, rest) in ERRORS.items()
    }
    responses["a key that is taken"] = submit("eight")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLYWAVE_REDIS_URL", f"unix://{Path.cwd()}/absent.sock")
        with serving() as other:
            responses["no Redis"] = other.get("/api/workers")
    for name, response in responses.items():
        facts[f"error for {name}"] = [response.status_code, response.json()["code"]]
    return facts | shape("error", [response.json() for response in responses.values()])


def _events(client):
    events = list(_stream(client, SOLVED))
    queued = plywave.submit("pancake:7")
    stream = _stream(client, queued.id)
    events.append(next(stream))
    plywave.delete(queued.id)
    events += stream
    # A bounded search makes several passes, so a watcher who returns later is told to reset.
    Path("weak_bound.py").write_text(f"{FLIPS}def lower_bound(stack): return 2 * (stack == start)")
    bounded = plywave.solve("weak_bound.py", strategy="bounded", max_states=1)
    *_, last_id = (event["id"] for event in _stream(client, bounded.id) if "id" in event)
    plywave.resume(bounded.id, max_states=10**6)
    events += _stream(client, bounded.id, last_id)
    first_of_each = {event["event"]: json.loads(event["data"]) for event in reversed(events)}
    return shape("events", first_of_each)


def _stream(client, job_id, last_id=""):
    url, event = f"/api/jobs/{job_id}/events", {}
    with client.stream("GET", url, headers={"Last-Event-ID": last_id}) as response:
        for line in response.iter_lines():
            if line:
                field, _, event[field] = line.partition(": ")
                continue
            if "event" in event:
                yield event
            event = {}


def _metrics(client):
    """The manual names only this one."""
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {one.name: one.type for one in families if one.name == "plywave_jobs_waiting_for"}
