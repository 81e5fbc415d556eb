"""Workers need not know a limit to keep to it."""

import pytest

import plywave

from support import known
from support.harness import sizes
from support.new_limit import add_max_levels


@pytest.mark.parametrize("engine", ["local", "celery"])
def test_a_new_limit_holds_on_either_engine(monkeypatch, engine):
    add_max_levels(monkeypatch)
    job = plywave.explore("pancake:8", max_levels=3, engine=engine, workers=1)
    assert (job.message, sizes(job)) == ("passed the limit of 3 levels", [1, 7, 42, 251])
    assert sizes(plywave.resume(job.id, max_levels=99, workers=1)) == known.LEVELS["pancake:8"]
