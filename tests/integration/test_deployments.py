"""An old SQLite, PgBouncer, other encodings, and nginx with and without TLS."""

import os
import sqlite3
import ssl
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import urljoin

import httpx
import pytest

import plywave
from plywave.worker.protocol.messages import Seed
from plywave.worker.tasks.execution import HANDLERS

from support import known, reference
from support.browser import chromium
from support.harness import InlineEngine, add_job, assert_matches_reference, fake_redis, finish_job
from support.proxies import nginx, pgbouncer, self_signed
from support.relay import through
from support.servers import TOKEN, MissingError, bearer
from support.visitor import Visitor
from support.web_server import refused, run_queued, serving

ON_OLD_SQLITE = """
import os, sys
sys.setdlopenflags(os.RTLD_LAZY)  # Python's module names a function that this library lacks
import sqlite3
sys.setdlopenflags(os.RTLD_NOW)

import plywave
from plywave.client.connection import connect_to_database
from plywave.db.leadership import Leadership

stopped = plywave.solve("klotski", max_states=100)
queued, lead = plywave.submit("jugs"), Leadership(connect_to_database().database, "me")
print(sqlite3.sqlite_version, plywave.resume(stopped.id, max_states=10**6).solution_count)
leads, [ownership] = lead.take(), lead.acquire([queued.id])
print(leads, ownership.record.status, plywave.list_jobs(sort="-cost")[0].cost)
plywave.gc()
"""


def test_sqlite_3_34_upgrades_a_database_and_runs_jobs(home):
    if not (folder := os.environ.get("OLD_SQLITE_FOLDER")):
        raise MissingError("OLD_SQLITE_FOLDER does not name the library of SQLite 3.34")
    home.mkdir()
    with closing(sqlite3.connect(home / "plywave.db")) as connection:
        connection.executescript((Path(__file__).parents[1] / "stored/format-1.sql").read_text())
    environment = os.environ | {"LD_LIBRARY_PATH": folder}
    ran = subprocess.run(
        [sys.executable, "-c", ON_OLD_SQLITE], env=environment, capture_output=True, text=True
    )
    assert ran.stdout.split() == ["3.34.0", "274176000", "True", "running", "112"], ran.stderr


def test_pgbouncer_in_transaction_mode(postgresql, monkeypatch):
    with pgbouncer(postgresql) as port:
        monkeypatch.setenv("PLYWAVE_DATABASE_URL", through(port, postgresql.new_database()))
        for _ in range(4):
            job = plywave.solve("zurg", all=True, budget=70, fresh=True)
            assert_matches_reference(job, known.ZURG)
        plywave.delete(1)
        assert plywave.gc().left


def test_a_sql_ascii_database_holds_any_name(postgresql, monkeypatch):
    monkeypatch.setenv("PLYWAVE_DATABASE_URL", postgresql.new_database(encoding="SQL_ASCII"))
    assert_matches_reference(plywave.solve("zurg", name="Ärger 横刀立马"), known.ZURG)
    assert [job.name for job in plywave.list_jobs(name="ärger 横")] == ["Ärger 横刀立马"]


def test_a_latin1_database_names_the_text_that_it_cannot_hold(cli, postgresql, monkeypatch):
    monkeypatch.setenv("PLYWAVE_DATABASE_URL", postgresql.new_database(encoding="LATIN1"))
    assert_matches_reference(plywave.solve("zurg", name="Ärger"), known.ZURG)
    status, _, error = cli("solve", "jugs", "--name", "横刀立马")
    assert (status, "LATIN1" in error, "encoding UTF8" in error) == (2, True, True)
    with serving() as web:
        refused(web.post("/api/jobs", json={"puzzle": "jugs", "name": "横"}), 422, "LATIN1")
    assert [job.name for job in plywave.list_jobs()] == ["Ärger"]
    named = 'kind = "pancake"\nname = "横"\nstack = [2, 1]\n'
    batch = plywave.solve_many(["jugs", named, "jam"])
    assert ["LATIN1" in (result.error or "") for result in batch] == [False, True, False]
    with serving() as web:
        made = web.post("/api/batches", json={"puzzles": named, "source": "横.toml"}).json()
        assert web.get(f"/api/batches/{made['id']}").json()["entries"] == made["entries"]

    def fail(*_):
        raise ValueError("横")

    monkeypatch.setitem(HANDLERS, Seed, fail)
    assert r"\u6a2a" in finish_job(add_job("jugs"), InlineEngine(fake_redis())).message


@pytest.fixture
def behind_nginx():
    with serving() as web, nginx(str(web.base_url).rstrip("/"), "/puzzles") as port:
        yield f"http://127.0.0.1:{port}/puzzles/"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


def test_the_dashboard_works_behind_nginx_on_another_port_and_path(behind_nginx, browser):
    with browser.new_context() as context:
        user = Visitor(context, behind_nginx.rstrip("/"), complaints := [])
        user.open(f"token={TOKEN}")
        user.follow("New job")
        user.press("zurg", "Submit")
        user.sees("queued")
    assert ([job.kind for job in plywave.list_jobs()], complaints) == (["bridge"], [])


def test_the_dashboard_and_its_events_pass_a_proxy_with_tls(browser, tmp_path):
    certificate = self_signed(tmp_path / "server.pem")
    with (
        serving(token="secret") as web,
        nginx(str(web.base_url).rstrip("/"), "/puzzles", certificate) as port,
        browser.new_context(ignore_https_errors=True) as context,
    ):
        user = Visitor(context, f"https://127.0.0.1:{port}/puzzles", complaints := [])
        user.open("/new")
        user.sign_in("secret")
        user.press("Text or file")
        user.upload("zurg.toml", known.ZURG.toml().encode())
        user.press("Submit")
        user.sees("queued")
        plywave.pause(1)  # the stream stays open, so a proxy that buffers it would hide this
        user.sees("paused")
        user.press("Resume job 1")
        user.sees("queued")
        run_queued(1)
        user.sees("Best60 minutes")
        assert reference.replay(known.ZURG, user.copy("Copy moves").split())[0] == 60
        assert user.download("Download export").startswith(b"PK")

        trusting = ssl.create_default_context(cafile=certificate)
        with httpx.Client(verify=trusting, trust_env=False, follow_redirects=True) as client:
            listed = client.get(f"{user.url}/api/jobs/", headers={"Authorization": "Bearer secret"})
        assert (listed.url, len(listed.json())) == (f"{user.url}/api/jobs", 1)
    assert complaints == []


def test_every_address_that_it_gives_stays_under_the_prefix(behind_nginx):
    with httpx.Client(base_url=behind_nginx, headers=bearer(), trust_env=False) as web:
        own = {"Origin": behind_nginx.removesuffix("/puzzles/")}
        made = web.post("api/jobs", json={"puzzle": "zurg"}, headers=own)
        assert urljoin(str(made.url), made.headers["location"]) == f"{behind_nginx}api/jobs/1"
        listed = web.get("api/jobs/?brief=true", follow_redirects=True)
        assert (listed.url, len(listed.json())) == (f"{behind_nginx}api/jobs?brief=true", 1)
        described = web.get("openapi.json")
        [server] = described.json()["servers"]
        assert urljoin(str(described.url), server["url"]) == behind_nginx
        for stranger in (
            {"Origin": "http://127.0.0.1:1", "Sec-Fetch-Site": "same-site"},
            {"Origin": "http://other.example:8080"},
        ):
            refused(web.get("api/jobs", headers=stranger), 403, "another site")
