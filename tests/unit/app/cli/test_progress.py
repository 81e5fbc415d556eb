"""What a pipe or a log is told of a job."""

from types import SimpleNamespace

import pytest

from plywave.cli import progress
from plywave.common.progress import Progress

COMPILING = Progress("compiling", stage="compiling the kernels")
COUNTING = Progress("counting")


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)
    return clock


@pytest.fixture
def told(clock, capsys):
    """How the lines begin, for some reports, each with the second at which it comes."""

    def call(*reports):
        with progress.progress_display(quiet=False, verbose=False) as show:
            for clock.now, report in reports:
                show(report)
        return [line.split(";")[0].split(": f")[0] for line in capsys.readouterr().err.splitlines()]

    return call


def level(cost, stage=None):
    return Progress("searching", cost, stage=stage)


def test_a_quick_job_prints_only_its_result(cli, clock):
    status, out, err = cli("solve", "klotski")
    assert (status, "112 steps" in out) == (0, True)
    assert [line for line in err.splitlines() if "compiling" not in line] == []


def test_a_slow_start_does_not_make_a_search_long(told):
    waiting = Progress("waiting", message="no worker is alive")
    levels = [(60 + cost / 100, level(cost)) for cost in range(113)]
    lines = told((0, waiting), (20, waiting), (30, COMPILING), *levels, (62, COUNTING))
    assert lines == ["waiting: no worker is alive", "compiling the kernels"]


def test_a_long_search_tells_a_level_now_and_then_and_each_stage(told):
    levels = [(cost, level(cost, f"pass {1 + cost // 15}")) for cost in range(20)]
    lines = told(*levels, (20, COUNTING), (21, COUNTING))
    assert lines == [
        *("pass 1", "level 6", "level 12", "pass 2", "level 18"),
        "counting the solutions",
    ]


def test_a_long_level_shows_that_it_is_alive_and_when_it_ends(told):
    lines = told(*((second, Progress("expanding", 7)) for second in range(14)), (14, level(8)))
    assert lines == ["expanding level 7", "expanding level 7", "level 8"]
