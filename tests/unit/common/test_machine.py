"""What a container may use, and where plywave cannot run."""

import runpy
import sys
from pathlib import Path

import pytest

from plywave.common import machine

pytestmark = pytest.mark.quick

V1 = {"cpu/cpu.cfs_period_us": "100000"}


@pytest.mark.parametrize(
    ("groups", "files", "workers"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/pod/box", {"pod/cpu.max": "300000 100000", "pod/box/cpu.max": "max 100000"}, 3),
        ("0::/", {"cpu.max": "10000 100000"}, 1),
        ("3:cpu,cpuacct:/docker/1f\n0::/", V1 | {"cpu/cpu.cfs_quota_us": "400000"}, 4),
        ("3:cpu,cpuacct:/", V1 | {"cpu/cpu.cfs_quota_us": "-1"}, 64),
        ("0::/box", {"box/memory.max": str(9 * 2**30)}, 6),
        ("4:memory:/box", {"memory/box/memory.limit_in_bytes": str(3 * 2**30)}, 2),
    ],
)
def test_the_default_workers_fit_a_containers_quota(tmp_path, monkeypatch, groups, files, workers):
    for name, text in (files | {"own": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    large = machine.psutil.virtual_memory()._replace(total=2**40)
    monkeypatch.setattr("psutil.virtual_memory", lambda: large)
    assert machine.default_workers() == workers


@pytest.mark.parametrize("command", ["worker --concurrency 1", "up", "solve zurg --engine celery"])
def test_workers_on_windows_are_refused_by_name(cli, monkeypatch, command):
    windows = type(sys)("sys")
    windows.platform = "win32"
    monkeypatch.setattr("plywave.scheduler.engines.own_cluster.sys", windows)
    status, _, error = cli(*command.split())
    assert (status, "on Windows use --engine local" in error) == (3, True)


def test_the_set_up_refuses_a_python_that_has_no_wheels():
    refusal_of = runpy.run_path(Path(__file__).parents[3] / "scripts/environment.py")["refusal_of"]
    assert refusal_of((3, 13), "darwin", "x86_64") is refusal_of((3, 15), "linux", "x86_64") is None
    assert "Intel Mac" in refusal_of((3, 14), "darwin", "x86_64")
    assert "3.11 to 3.15" in refusal_of((3, 10), "linux", "aarch64")
