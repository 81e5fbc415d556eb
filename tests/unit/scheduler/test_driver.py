"""Jobs that are not stored, on the same driver as those that are."""

import pytest

from plywave.jobs.submission import check_all_options, submission_of
from plywave.scheduler.errors import EngineError, TaskError
from plywave.scheduler.plan.context import Tuning
from plywave.scheduler.run import probe
from plywave.scheduler.run.driver import drive
from plywave.store.errors import ArchiveError, LostDataError
from plywave.worker.protocol.messages import Expand, Sweep
from plywave.worker.tasks.execution import HANDLERS

from support.harness import InlineEngine, SlowFirstTasks, fake_redis


def probed(engine):
    spec, puzzle = submission_of("pancake:8", *check_all_options("explore", {}))
    drive(engine, recorder := probe.Probe(spec, puzzle, engine, seconds=600))
    return recorder


@pytest.mark.parametrize(
    ("fault", "error"),
    [(ArchiveError, EngineError), (LostDataError, TaskError), (ValueError, TaskError)],
)
def test_a_fault_ends_it_with_its_cause_and_is_not_waited_out(monkeypatch, fault, error):
    def expand(*_):
        raise fault("the cause")

    monkeypatch.setitem(HANDLERS, Expand, expand)
    with pytest.raises(error, match="the cause"):
        probed(InlineEngine(fake_redis()))


def test_a_probe_spares_what_early_tasks_have_made(monkeypatch):
    dense = Tuning(levels_ahead=0, narrow=1, dense_states=0, link_states=0, partition_size=100)
    monkeypatch.setattr(probe, "_tuning", lambda _: dense)
    engine = SlowFirstTasks(fake_redis())
    engine.room = engine.room._replace(workers=dense.overlap_workers)
    assert probed(engine).samples[-1].states == 40_320
    costs = [task.cost for task in engine.history if isinstance(task, Sweep)]
    assert costs != sorted(costs)
