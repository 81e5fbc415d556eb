"""A server takes levels from anyone, for rules that its owner has provided."""

import pytest

import plywave
from plywave.client.http import HttpClient
from plywave.web import levels

from support.barrels import MUDDY, RULES, SPLIT, YARD, Barrels
from support.harness import InlineEngine, assert_matches_reference, fake_redis, finish_job
from support.web_server import refused, serving


@pytest.fixture
def provided(tmp_path, monkeypatch):
    (folder := tmp_path / "provided").mkdir()
    (file := folder / "barrels.py").write_text(RULES.read_text() + SPLIT)
    monkeypatch.setenv("PLYWAVE_PUZZLE_PATH", str(folder))
    return file


@pytest.fixture
def web(provided):
    with serving() as client:
        yield client


def submit(web, text, rules="barrels", **options):
    return web.post("/api/jobs", json={"puzzle": text, "rules": rules, **options})


def test_a_small_level_is_done_at_once_unless_it_asks_for_the_workers(web):
    assert_matches_reference(plywave.get_job(submit(web, YARD).json()["id"]), Barrels(YARD))
    job = submit(web, MUDDY, engine="celery").json()
    assert job["status"] == "queued"
    assert_matches_reference(finish_job(job["id"], InlineEngine(fake_redis())), Barrels(MUDDY))


def test_a_batch_is_split_and_named_for_its_source(web):
    body = {"puzzles": f"{YARD}\nno porter\n\n{MUDDY}", "rules": "barrels", "source": "pack.txt"}
    first, second, third = web.post("/api/batches", json=body).json()["entries"]
    assert (first["job"]["name"], third["job"]["name"]) == ("pack 1", "pack 3")
    assert second["error"].startswith("pack.txt, level 2: barrels.py, line ")
    assert_matches_reference(plywave.get_job(third["job"]["id"]), Barrels(MUDDY))


def test_rules_are_never_a_path(web, tmp_path):
    (file := tmp_path / "other.py").write_text("open('ran', 'w')")
    for rules in (str(file), "other.py", "../other"):
        refused(submit(web, YARD, rules), 422, "unknown rules")
    assert not (tmp_path / "ran").exists()


def test_rules_that_never_return_hold_up_no_later_level(web, provided, monkeypatch):
    endless = "def level(text):\n    while '!' in text:\n        pass\n"
    provided.write_text(RULES.read_text().replace("def level(text):\n", endless))
    with monkeypatch.context() as patched:
        patched.setattr(levels, "MOST_SECONDS", 0.2)
        refused(submit(web, "@!X"), 422, "have not returned")
    assert submit(web, "@.X").json()["cost"] == 2


def test_the_form_offers_the_rules_and_a_job_can_be_sent_again(web):
    [field] = [one for one in web.get("/api/dashboard/options").json() if one["name"] == "rules"]
    assert {"barrels", "water-sort"} <= field["choices"].keys()
    body = {"puzzle": f"{YARD}\n{MUDDY}", "rules": "barrels"}
    preview = web.post("/api/dashboard/preview", json=body).json()
    assert (preview["count"], preview["bad"]) == (2, 0)
    submit(web, YARD, name="yard")
    again = web.get("/api/dashboard/jobs/1/puzzle").json()
    assert (again["text"], again["options"]["rules"]) == (YARD, "barrels")
    submit(web, again["text"], again["rules"], keep=True, one_level=True)
    assert web.get("/api/dashboard/jobs/1/exploration").json() == {"id": 2, "status": "done"}


def test_a_client_sends_its_level_only_to_the_very_same_rules(web, provided, tmp_path, monkeypatch):
    monkeypatch.setattr("plywave.api.connect", lambda: HttpClient(web))
    (own := tmp_path / "barrels.py").write_text(provided.read_text())
    assert_matches_reference(plywave.solve(YARD, rules=own), Barrels(YARD))
    (level := tmp_path / "yard.txt").write_text(MUDDY)
    sent = plywave.solve(level, rules=own)
    assert (sent.name, sent.stored.puzzle.level.label) == ("yard", "yard.txt")  # for its faults
    plywave.delete(sent.id)
    own.write_text(provided.read_text().replace("3 if", "4 if"))
    with pytest.raises(plywave.InputError, match="has other rules named 'barrels'"):
        plywave.solve(MUDDY, rules=own)
    assert len(web.get("/api/jobs").json()) == 1
