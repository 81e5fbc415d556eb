"""When a job is stopped for a Redis that does not tell its limit."""

from unittest.mock import Mock

import pytest

from plywave.scheduler.engines.base import Capacity
from plywave.scheduler.run.memory_pressure import MemoryPressure

pytestmark = pytest.mark.quick


def is_stopped(refusals, progress=(), refuses_all=False):
    """Redis refuses a write at those seconds, and seems to have room at all others."""
    recorder = Mock(memory=100, uses_set=False, store=Mock(contents=lambda: {"blob": 100}))
    pressure, job = MemoryPressure(), Mock(recorder=recorder)
    for now in range(max(refusals) + 1):
        if now in progress:
            pressure.note_progress()
        pressure.observe(
            Capacity(1, 0, is_full=now in refusals, refuses_all=refuses_all), [job], now
        )
        if now in refusals:
            pressure.relieve([job], False, now)
    return job.request_stop.called


def test_refusals_add_up_however_long_each_try_takes_unless_a_task_finishes():
    assert is_stopped([0, 30])
    assert not is_stopped([0, 5])
    assert not is_stopped([0, 30], progress=[15])


@pytest.mark.parametrize(("seconds", "expected"), [(50, False), (70, True)])
def test_one_that_refuses_every_write_is_waited_for_longer_but_not_for_ever(seconds, expected):
    assert is_stopped(range(seconds), refuses_all=True) == expected
