"""The package as users get it, in a folder with modules named like its own parts."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from plywave.native import cache

from support.servers import find

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def run(*arguments, **options):
    result = subprocess.run(arguments, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def files_in(folder):
    return {file.relative_to(folder) for file in folder.rglob("*") if file.is_file()}


def wheel(source):
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", source / "dist", source)
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    find("git")
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "-c", "commit.gpgsign=false", "commit", "-m", "Test")
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize(("package", "engine"), [(wheel, "local"), (git_url, "celery")])
def test_it_solves_klotski_beside_the_users_own_modules(tmp_path, monkeypatch, package, engine):
    if engine == "celery":
        monkeypatch.setenv("NUMBA_CACHE_DIR", str(cache.folders()[0]))  # one cold start will do
        find("redis-server")
    source, environment, folder = (tmp_path / name for name in ("source", "env", "mine"))
    leave_out = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, source, ignore=leave_out)
    venv.create(environment, symlinks=True)
    # Borrow the dependencies. A folder named in a .pth file brings no editable install with it.
    [site] = environment.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = environment / "bin" / "python"
    run(python, *PIP[1:], "install", *OFFLINE, "--ignore-installed", package(source))
    shutil.rmtree(source)
    assert files_in(site / "plywave/web/static") == files_in(ROOT / "web/static")

    folder.mkdir()
    for name in ("db", "worker", "scheduler", "store", "puzzles", "formats", "native", "app"):
        (folder / f"{name}.py").write_text("raise SystemExit('the wrong module was imported')")
    plywave = environment / "bin" / "plywave"
    job = json.loads(run(plywave, "solve", "klotski", "--engine", engine, "--json", cwd=folder))
    assert (job["cost"], job["solution_count"]) == (112, "274176000")
    script = f"import plywave as p; print(p.solve('klotski', engine={engine!r}).cost, p.__file__)"
    assert run(python, "-c", script, cwd=folder).startswith(f"112 {site}")
