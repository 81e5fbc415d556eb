"""The speed that a job reports."""

import pytest

import plywave
from plywave.common.progress import Progress
from plywave.common.progress_wording import speed
from plywave.scheduler.run.sql_recorder import SqlRecorder


def test_a_resumed_job_has_its_mean_speed_before_its_first_level(monkeypatch):
    stopped, load, rates = plywave.solve("klotski", max_states=500), SqlRecorder.load, []

    def load_and_look(recorder):
        load(recorder)
        rates.append(recorder.progress.rate)

    monkeypatch.setattr(SqlRecorder, "load", load_and_look)
    plywave.resume(stopped.id, max_states=10**6)
    assert rates == [pytest.approx(stopped.states / stopped.seconds, rel=0.01)]


def test_no_speed_is_told_until_there_is_one():
    assert [speed(Progress(rate=rate)) for rate in (0, 0.3, 1200)] == ["", "", ", 1,200 states/s"]
