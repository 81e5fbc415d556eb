"""Pipes, terminals and fresh processes."""

import json
import os
import pty
import re
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from support import known, reference
from support.executable import PLYWAVE
from support.harness import command, command_json


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    environment = {k: v for k, v in os.environ.items() if "COLOR" not in k}
    environment |= {"TERM": "xterm-256color", "COLUMNS": "100"}
    with subprocess.Popen([PLYWAVE, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        screen = b""
        with suppress(OSError):  # how Linux ends a terminal's output
            while chunk := os.read(ours, 65536):
                screen += chunk
    os.close(ours)
    return screen.decode()


def test_a_terminal_gets_live_progress_and_coloured_boards():
    screen = on_a_terminal("solve", "klotski")
    assert re.search("frontier.*new states.*states/s", screen)
    assert "23,839" in screen.partition("Klotski")[0]
    assert len(set(re.findall(r"48;5;(\d+)m", screen))) == 10  # a colour for each block
    assert "48;5;" in on_a_terminal("show", "1")
    assert "274,175,990 more" in on_a_terminal("solutions", "1")


def test_a_users_text_is_no_markup(tmp_path):
    text = 'name = "[red]x[/b]"\n' + known.ZURG.toml().replace("rex", '"[blink]:rex:"')
    (tmp_path / "odd.toml").write_text(text)
    assert "[red]x[/b]: 60 minutes" in on_a_terminal("solve", "odd.toml")
    assert " [blink]:rex: " in on_a_terminal("show", "1")


def test_any_rank_comes_from_sql_alone_without_numba_or_celery(home, tmp_path, monkeypatch):
    assert command("solve", "-", input="\r\n".join(known.BOARDS["klotski"])).returncode == 0
    (tmp_path / "elsewhere").mkdir()
    shutil.move(home / "plywave.db", tmp_path / "elsewhere")
    monkeypatch.setenv("PLYWAVE_HOME", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    result = command("solutions", 1, "--offset", 274175999, "--json")
    solution = json.loads(result.stdout)
    assert solution["rank"] == "274175999"
    assert reference.replay(known.KLOTSKI, solution["moves"])[0] == 112
    assert "| sqlalchemy" in re.sub(" +", " ", result.stderr)
    assert not re.search(r"\| +(numba|celery|redis|alembic)$", result.stderr, re.MULTILINE)


@pytest.mark.parametrize(
    "arguments", [["solutions", "1"], ["solve", "klotski", "--all", "--budget", "114", "-q"]]
)
def test_solutions_stream_and_a_closed_pipe_ends_quietly(arguments):
    command_json("solve", "klotski")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([PLYWAVE, *arguments], **pipes) as process:
        assert any(line.startswith("rank 2, 112 steps") for line in process.stdout)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


@pytest.mark.parametrize(("line", "status"), [("zurg >&- 2>&-", 0), ("- <&-", 2)])
def test_closed_streams_are_like_empty_ones(line, status):
    assert subprocess.run(["sh", "-c", f'"$0" solve {line}', PLYWAVE]).returncode == status


def test_only_a_first_search_imports_numba_and_only_a_cluster_celery(monkeypatch):
    command_json("solve", "zurg")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    for arguments in (["--help"], ["jobs"], ["status", 1], ["solve", "zurg"]):
        imported = set(re.findall(r"\| +(\w+)$", command(*arguments).stderr, re.MULTILINE))
        assert imported & {"click", "numba", "celery"} == {"click"}


def test_with_no_usable_kernel_cache_and_jit_disabled_it_compiles_and_says_so(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    monkeypatch.setenv("NUMBA_CACHE_DIR", os.devnull)
    result = subprocess.run(
        [sys.executable, "-m", "plywave", "solve", "zurg"], capture_output=True, text=True
    )
    assert "60 minutes" in result.stdout
    assert result.stderr.count("compiling") == 1
