import gc
import json
import os
from collections import defaultdict
from functools import partial
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, settings

from plywave.cli import runtime
from plywave.cli.main import run
from plywave.common.call_stack import with_stack_room
from plywave.db import connection

from support.servers import MissingError, PostgreSQL
from support.statement_cache import create_sharing_engine

runtime.tune()  # as the command does
connection.create_engine = create_sharing_engine

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],  # shrinking whole searches outlasts the timeout
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure():
    """Put temporary folders in memory, where SQLite's commits wait for no disk."""
    if hasattr(os, "ST_NOEXEC") and os.access("/dev/shm", os.W_OK):
        found = os.statvfs("/dev/shm")
        if found.f_bavail * found.f_frsize > 2**33 and not found.f_flag & os.ST_NOEXEC:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/dev/shm")


def pytest_collection_modifyitems(items):
    """Order the files so that both cores stay busy, and a parallel run has no long tail.

    Integration tests often wait and long unit tests do not, so they take turns. Others follow.
    The longest integration tests come first, or they would end after all the rest.
    """
    files = defaultdict(list)
    for item in items:
        files[item.path].append(item)
    waiting = [path for path in files if "integration" in path.parts[-3:-1]]
    waiting.sort(key=lambda path: not any(item.get_closest_marker("long") for item in files[path]))
    long = [path for path in files if path not in waiting and any(map(is_long, files[path]))]
    places = {path: n / len(paths) for paths in (waiting, long) for n, path in enumerate(paths)}
    items.sort(key=lambda item: places.get(item.path, 1))


def is_long(item):
    return item.get_closest_marker("long") or getattr(item.obj, "is_hypothesis_test", False)


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk through all that was imported


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    """Give each test the stack that the command has."""
    test = pyfuncitem.obj
    pyfuncitem.obj = partial(with_stack_room, test)
    try:
        return (yield)
    finally:
        pyfuncitem.obj = test


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A test that needs what this machine lacks is skipped, but never in CI."""
    report = yield
    if call.excinfo and call.excinfo.errisinstance(MissingError):
        report.outcome, report.longrepr = "skipped", (*item.location[:2], str(call.excinfo.value))
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"no test may skip in CI: {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def home(tmp_path, tmp_path_factory, monkeypatch):
    """No test sees the user's own jobs, settings or pattern databases."""
    for name in [name for name in os.environ if name.startswith("PLYWAVE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PLYWAVE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
def groups_in_this_process(monkeypatch):
    """Spare each of many small puzzles the start of a process."""
    from plywave.puzzles.model import membership, stabiliser_chain  # noqa: PLC0415  (SymPy is slow)

    def worked_out(question):
        return json.dumps(stabiliser_chain.chain(*json.loads(question)[:2])).encode()

    monkeypatch.setattr(membership, "_worked_out", worked_out)


@pytest.fixture(scope="session")
def postgresql():
    with PostgreSQL() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def either_database(request, home, monkeypatch):
    if request.param == "postgresql":
        url = request.getfixturevalue("postgresql").new_database()
        monkeypatch.setenv("PLYWAVE_DATABASE_URL", url)
    return request.param


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run a command in this process."""

    def call(*arguments):
        status = run(list(map(str, arguments)))
        return Ran(status, *capsys.readouterr())

    return call
