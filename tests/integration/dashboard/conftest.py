"""The tests of a file share one browser and one server. Each begins with no job and no storage."""

import os
from unittest.mock import patch

import pytest

from support.browser import chromium
from support.harness import execute
from support.servers import TOKEN
from support.visitor import Visitor
from support.web_server import serving


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its URL and settings. It has no service, so a test runs the jobs that it needs."""
    settings = {"PLYWAVE_HOME": str(tmp_path_factory.mktemp("home"))}
    others = {name: value for name, value in os.environ.items() if not name.startswith("PLYWAVE_")}
    with patch.dict(os.environ, others | settings, clear=True), serving() as web:
        yield str(web.base_url).rstrip("/"), settings


@pytest.fixture
def url(server, home, monkeypatch):
    url, settings = server
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    execute("DELETE FROM jobs")
    return url


@pytest.fixture
def token():
    """The one that a visitor's browser has from an earlier visit."""
    return TOKEN


@pytest.fixture
def visit(browser, url, token):
    complaints = []
    stored = {"origins": [{"origin": url, "localStorage": [{"name": "token", "value": token}]}]}

    def visit(**options):
        return Visitor(browser.new_context(storage_state=stored, **options), url, complaints)

    yield visit
    for context in browser.contexts:
        context.close()
    assert complaints == []


@pytest.fixture
def user(visit):
    return visit()
