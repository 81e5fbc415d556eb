"""A server that is given no token makes one, and its printed address signs in with one click."""

import re
import socket
import stat
import subprocess
from contextlib import contextmanager

import httpx
import pytest

import plywave

from support.executable import PLYWAVE
from support.servers import wait_for
from support.visitor import Visitor


@contextmanager
def serve(output=subprocess.PIPE):
    command = [PLYWAVE, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def test_the_printed_address_lets_in_and_nothing_else_does(browser, cli):
    plywave.submit("zurg", name="Mine alone")
    with serve() as process, browser.new_context() as context:
        printed = process.stdout.readline().split()[-1]
        url, token = re.fullmatch(r"(.*)/#token=(\w{48})", printed).groups()
        assert cli("token").out == f"{token}\n"
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as stranger:
            assert stranger.get("/api/jobs").status_code == 401
            assert stranger.delete("/api/jobs/1").status_code == 401

        user, asked = Visitor(context, url, complaints := []), []
        user.page.on("request", lambda one: asked.extend([one.url, one.headers.get("referer")]))
        user.page.goto(printed)
        user.sees("Mine alone")
        assert user.page.url == f"{url}/#/"
        user.page.reload()
        user.sees("Mine alone")
        user.press("Sign out")
        user.sees("plywave token")
        user.page.goto(f"{printed},")  # into the open tab, with the comma that follows it in `up`
        user.sees("Mine alone")
        user.page.go_back()
        assert user.page.url == f"{url}/#/"
        process.terminate()
        assert token not in f"{asked} {process.stderr.read()}"
    assert complaints == []


def test_a_log_that_gets_the_token_is_closed_to_others(tmp_path, cli):
    (log := tmp_path / "log").touch()
    log.chmod(0o644)
    with log.open("w") as output, serve(output):
        assert cli("token").out.strip() in wait_for(log.read_text)
    assert stat.S_IMODE(log.stat().st_mode) == 0o600


@pytest.mark.parametrize("why", ["the system's journal", "it was given"])
def test_the_token_is_not_printed(monkeypatch, why):
    if why == "it was given":
        monkeypatch.setenv("PLYWAVE_TOKEN", "chosen")
    journal, output = socket.socketpair()
    with (
        journal,
        output,
        serve(subprocess.PIPE if why == "it was given" else output) as process,
        process.stdout or journal.makefile() as lines,
    ):
        assert re.fullmatch(r"plywave serves http://[\d.:]+\n", lines.readline())
