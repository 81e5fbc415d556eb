"""A command replaces only a file that it wrote itself, and `gc` removes only plywave's own."""

import os
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import plywave
from plywave.native import cache

pytestmark = pytest.mark.quick

# Each command, with {} for the job or the puzzle; and the file that it writes.
WRITERS = {
    "export {job} out.zip": "out.zip",
    "show {job} --svg out.svg": "out.svg",
    "show {job} --gif out.gif": "out.gif",
    "stats {job} --plot out.pdf": "out.pdf",
    "sheet {puzzle} --out out.html -q": "out.html",
    "hardest {table} --limit 1 --out .": "hardest-1.toml",
}
FIRST = {"job": 1, "table": 2, "puzzle": "hanoi:3x2"}
SECOND = {"job": 3, "table": 4, "puzzle": "hanoi:3x3"}


@pytest.fixture
def run(cli):
    for one in (FIRST, SECOND):
        plywave.solve(one["puzzle"])
        plywave.explore(one["puzzle"], keep=True)
    return lambda command, which: cli(*command.format(**which).split())


@pytest.mark.parametrize("command", WRITERS)
def test_only_its_own_unchanged_file_is_replaced(run, command):
    file = Path(WRITERS[command])

    def assert_refused(cause):
        before = file.read_bytes()
        status, _, error = run(command, FIRST)
        assert (status, file.name in error, cause in error) == (2, True, True), error
        assert (file.read_bytes(), list(Path().glob(".plywave-*"))) == (before, [])

    with zipfile.ZipFile(file, "w") as essay:
        essay.writestr("word/document.xml", "a year's work")
    assert_refused("exists, and is not")
    file.write_bytes(b"")  # as mktemp leaves it
    assert run(command, FIRST).status == run(command, FIRST).status == 0
    first = file.read_bytes()
    plywave.gc()
    assert run(command, SECOND).status == 0
    assert file.read_bytes() != first
    with file.open("ab") as edited:
        edited.write(b"# my remark\n")
    assert_refused("has been changed")


def test_a_file_is_not_replaced_by_another_kind_or_through_a_link(run):
    job = plywave.get_job(1)
    job.export("only-copy.svg")
    Path("link.svg").symlink_to("only-copy.svg")
    for name in ("only-copy.svg", "link.svg"):
        with pytest.raises(plywave.InputError, match="is not a chart"):
            job.plot(name)
    assert plywave.import_job("only-copy.svg").cost == 3


def test_an_edit_that_is_made_while_the_puzzles_are_solved_is_kept():
    plywave.sheet(["jugs"], page := Path("page.html"))
    with pytest.raises(plywave.InputError, match="has been changed"):
        plywave.sheet(["zurg"], page, progress=lambda *_: page.write_text("mine"))
    assert page.read_text() == "mine"


def test_gc_forgets_a_file_that_is_gone(home):
    plywave.solve("jugs").export("job.plywave")
    assert len(list(home.glob("receipts/*"))) == 1
    Path("job.plywave").unlink()
    plywave.gc()
    assert list(home.glob("receipts/*")) == []


def test_gc_leaves_other_peoples_files(home, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(shared := tmp_path / "shared"))
    monkeypatch.setenv("PLYWAVE_WORKER_CACHE", str(shared))
    names = ("mine.puzzle", "words.count", "knitting.patterns", "blobs-of-mine/one/file")
    theirs = [*(shared / name for name in names), home / "plugins/mine/code.py"]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("precious " * 9)
        os.utime(path.parent, (0, 0))
    cache.write(f"ours{cache.STATE_COUNT}", b"12")
    assert plywave.gc().files == 32 + 2
    assert [path.read_text() for path in theirs] == ["precious " * 9] * len(theirs)


@pytest.mark.parametrize("url", ["", "sqlite:///other.db"])
def test_gc_keeps_code_that_a_job_of_another_database_may_need(home, monkeypatch, url):
    code = "start = 0\ndef moves(n): return [('on', 1)]\ndef is_goal(n): return n == 1\n"
    Path("mine.py").write_text(code)
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("PLYWAVE_DATABASE_URL", url)
        job = plywave.submit("mine.py")
        if not url:
            plywave.delete(job.id)
    [copy] = home.glob("plugins/*")
    os.utime(copy, (0, 0))
    plywave.gc()
    assert copy.exists() == bool(url)


def test_an_export_may_go_to_a_pipe_or_a_device(cli, tmp_path):
    job = plywave.solve("zurg")
    assert cli("export", job.id, os.devnull).status == 0
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        piped = pool.submit(pipe.read_bytes)
        job.export(pipe)
    (tmp_path / "copy.plywave").write_bytes(piped.result())
    assert plywave.import_job("copy.plywave").cost == 60
