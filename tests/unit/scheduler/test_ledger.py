import pytest

from plywave.scheduler.errors import TaskError
from plywave.scheduler.plan.instructions import Dispatch
from plywave.scheduler.run.ledger import MAX_ERRORS, MAX_LOST_WORKERS, Ledger
from plywave.worker.protocol.events import Alive, Done, Failed, Queued, Report
from plywave.worker.protocol.messages import Seed

pytestmark = pytest.mark.quick

A, B, C = (Seed("job", name) for name in "abc")


def ledger_of(*tasks):
    ledger = Ledger(lease_seconds=10)
    ledger.begin(Dispatch("expanding", len(tasks), iter(tasks)))
    return ledger


def take_all(ledger, now):
    tasks = []
    while ledger.has_task_to_send:
        tasks.append(ledger.take(now))
    return tasks


def test_reports_keep_the_order_of_their_tasks():
    ledger = ledger_of(A, B, C)
    reports = [Report(move_costs={n}) for n in range(3)]
    assert take_all(ledger, 0) == [A, B, C]
    for number in (1, 2, 0):
        assert ledger.done + ledger.in_flight == 3
        ledger.note(Done("job", "abc"[number], reports[number]), 2)
    assert (ledger.done, ledger.reports) == (3, reports)


def test_a_lease_lapses_unless_it_is_renewed_and_its_task_goes_first():
    ledger = ledger_of(A, B, C)
    assert [ledger.take(0), ledger.take(0)] == [A, B]
    ledger.note(Alive("job", "a"), 8)
    assert ledger.expire(11) == [B]
    assert take_all(ledger, 11) == [B, C]
    assert ledger.expire(19) == [A]


def test_a_report_after_the_lease_still_counts_and_stale_events_do_not():
    ledger = ledger_of(A, B)
    take_all(ledger, 0)
    ledger.expire(20)
    assert ledger.note(Done("job", "a", Report()), 21)
    for _ in range(5):
        assert not ledger.note(Failed("job", "a", "its input is gone"), 22)
    assert take_all(ledger, 22) == [B]


def test_a_task_that_always_raises_fails_with_its_cause_but_a_full_store_is_not_its_fault():
    ledger = ledger_of(A)
    for fault in ["store"] * 20 + ["task"] * (MAX_ERRORS - 1):
        assert take_all(ledger, 0) == [A]
        ledger.note(Failed("job", "a", "boom", fault), 0)
    with pytest.raises(TaskError, match="boom"):
        ledger.note(Failed("job", "a", "boom"), 0)


def test_a_task_that_always_kills_its_worker_fails_but_one_that_queues_or_is_unheard_does_not():
    ledger = ledger_of(A)

    def lose(started, excused=False):
        assert take_all(ledger, 0) == [A]
        if started:
            ledger.note(Alive("job", "a"), 0)
        if excused:
            ledger.excuse()
        ledger.expire(15)

    for _ in range(20):
        lose(started=False)
        lose(started=True, excused=True)
    for _ in range(MAX_LOST_WORKERS - 1):
        lose(started=True)
    with pytest.raises(TaskError, match="its worker died"):
        lose(started=True)


def test_a_task_in_the_queue_keeps_its_lease_and_is_not_blamed_if_it_is_lost_there():
    ledger = ledger_of(A)
    for _ in range(2 * MAX_LOST_WORKERS):
        assert take_all(ledger, 0) == [A]
        ledger.note(Queued("job", "a"), 9)
        assert (ledger.expire(15), ledger.expire(20)) == ([], [A])


def test_a_straggler_goes_to_an_idle_worker_once_and_either_copy_counts():
    ledger = ledger_of(A, B, C)
    ledger.take(0), ledger.take(0)
    ledger.note(Alive("job", "b"), 0)
    ledger.note(Done("job", "a", Report(), seconds=1), 1)
    assert ledger.take_stragglers(5, most=9) == []  # fresh work comes first
    ledger.take(5)
    ledger.note(Alive("job", "c"), 5)
    assert [ledger.take_stragglers(now, most=9) for now in (5.5, 6, 7)] == [[B], [], [C]]
    assert [ledger.note(Done("job", "b", Report()), 8) for _ in range(2)] == [True, False]
    assert (ledger.in_flight, ledger.spares) == (1, 1)


def test_reports_are_handed_in_one_by_one_in_order_while_later_tasks_go_on():
    ledger, dispatch = Ledger(10), Dispatch("expanding", 3, iter([A, B, C]), one_by_one=True)
    ledger.begin(dispatch)
    take_all(ledger, 0)
    ledger.note(Done("job", "b", Report(goal_positions=2)), 1)
    assert ledger.is_waiting
    ledger.note(Done("job", "a", Report(goal_positions=1)), 1)
    for name, work in (("a", 1), ("b", 2)):
        assert not ledger.is_waiting
        assert (ledger.reports, ledger.blobs) == ([Report(goal_positions=work)], {name})
        ledger.begin(dispatch)
    assert (ledger.is_waiting, ledger.in_flight) == (True, 1)
