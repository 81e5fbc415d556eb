import pytest

from plywave.scheduler.run.fair_share import FairShare

pytestmark = pytest.mark.quick


def seconds_given(shares, accounts, tasks):
    given = [0.0] * len(accounts)
    for _ in range(tasks):
        chosen = shares.charge_next(accounts)
        given[[account is chosen for account in accounts].index(True)] += chosen.task_seconds
    return given


@pytest.mark.parametrize(("priority", "ratio"), [(0, 1), (1, 2), (9, 10), (-1, 0.5), (100, 101)])
def test_time_is_shared_by_priority_however_long_the_tasks_are(priority, ratio):
    shares = FairShare()
    ours, theirs = shares.open_account(priority), shares.open_account(0)
    ours.task_seconds, theirs.task_seconds = 0.3, 0.02
    given = seconds_given(shares, [ours, theirs], 5000)
    assert given[0] / given[1] == pytest.approx(ratio, rel=0.05)


def test_a_newcomer_goes_next_but_is_owed_nothing():
    shares = FairShare()
    old = shares.open_account(0)
    old.task_seconds = 0.3
    seconds_given(shares, [old], 10_000)
    new = shares.open_account(0)
    assert shares.charge_next([old, new]) is new
    given = seconds_given(shares, [old, new], 310)
    assert given[0] == pytest.approx(given[1], abs=0.6)
