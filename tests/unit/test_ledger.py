import pytest

from plywave.scheduler.ledger import Ledger, TaskError
from plywave.worker.messages import Alive, Done, Failed, Report, Seed

A, B, C = (Seed("job", name) for name in "abc")


def test_tasks_go_out_as_slots_free_up_and_reports_keep_their_order():
    ledger = Ledger([A, B, C], slots=2, lease_seconds=10)
    reports = [Report(move_costs={n}) for n in range(3)]
    assert ledger.due(0) == [A, B]
    assert ledger.due(1) == []
    ledger.note(Done("job", "b", reports[1]), 2)
    assert ledger.due(2) == [C]
    ledger.note(Done("job", "c", reports[2]), 3)
    assert not ledger.finished
    ledger.note(Done("job", "a", reports[0]), 3)
    assert ledger.finished
    assert ledger.reports == reports


def test_a_lease_lapses_unless_it_is_renewed():
    ledger = Ledger([A, B], slots=2, lease_seconds=10)
    ledger.due(0)
    ledger.note(Alive("job", "a"), 8)
    assert ledger.due(11) == [B]
    assert ledger.due(19) == [A]


def test_stale_and_foreign_events_change_nothing():
    ledger = Ledger([A, B], slots=2, lease_seconds=10)
    ledger.due(0)
    ledger.note(Done("job", "a", Report()), 1)
    for _ in range(5):
        ledger.note(Failed("job", "a", "its input is gone"), 2)
    ledger.note(Done("another job", "b", Report()), 2)
    assert ledger.due(3) == []
    assert not ledger.finished


def test_a_task_that_always_raises_fails_with_its_cause():
    ledger = Ledger([A], slots=1, lease_seconds=10)
    for _ in range(2):
        assert ledger.due(0) == [A]
        ledger.note(Failed("job", "a", "boom"), 0)
    assert ledger.due(0) == [A]
    with pytest.raises(TaskError, match="boom"):
        ledger.note(Failed("job", "a", "boom"), 0)


def test_a_task_that_always_kills_its_worker_fails_but_one_that_only_queues_does_not():
    ledger = Ledger([A], slots=1, lease_seconds=10)
    for now in range(0, 200, 20):
        assert ledger.due(now) == [A]
    for now in (200, 220):
        ledger.note(Alive("job", "a"), now)
        assert ledger.due(now + 15) == [A]
    ledger.note(Alive("job", "a"), 240)
    with pytest.raises(TaskError, match="stopped answering"):
        ledger.due(255)
