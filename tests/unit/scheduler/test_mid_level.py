"""A job that is cut short in the middle of a level keeps the tasks that were done."""

from collections import Counter
from dataclasses import replace

import pytest

from plywave.scheduler.plan.context import Tuning
from plywave.worker.protocol.events import Failed
from plywave.worker.protocol.messages import Expand, Merge, Sweep
from plywave.worker.tasks import execution

from support import reference
from support.harness import (
    InlineEngine,
    SlowFirstTasks,
    add_job,
    assert_matches_reference,
    fake_redis,
    finish_job,
    requeue,
)

MODEL = reference.Pancakes((3, 6, 1, 7, 5, 2, 4))
SORTED = Tuning(task_words=300, page_size=8, narrow=4, levels_ahead=0)
SWEPT = replace(SORTED, dense_states=0, link_states=0, partition_size=24)


@pytest.fixture
def runs(monkeypatch):
    """How often each task was really run, by its name without the salt and the checksum."""
    counts, run = Counter(), execution._run

    def counting(task, context):
        counts[task.name.partition(".")[0]] += 1
        return run(task, context)

    monkeypatch.setattr(execution, "_run", counting)
    return counts


def interrupted(client, kind, tuning, engine=InlineEngine):
    """A job that Ctrl-C has paused, two tasks into a wide level."""
    job = add_job(MODEL.toml(), strategy="bfs", seen="packed")

    def strike(task):
        if isinstance(task, kind) and task.name.split("-")[1:3] == ["6", "2"]:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        finish_job(job, engine(client, before_task=strike), tuning)
    requeue(job)
    return job


@pytest.mark.parametrize(
    ("kind", "tuning"),
    [(Expand, SORTED), (Merge, SORTED), (Sweep, SWEPT), (Sweep, replace(SWEPT, most_bands=20))],
    ids=["expand", "merge", "sweep", "bands"],
)
def test_no_task_is_run_twice_even_with_other_workers(runs, kind, tuning):
    job = interrupted(client := fake_redis(), kind, tuning)
    engine = InlineEngine(client)
    engine.room = engine.room._replace(workers=7)
    assert_matches_reference(finish_job(job, engine, tuning), MODEL)
    assert [name for name, count in runs.items() if count > 1 and "map" not in name] == []


def test_a_level_that_is_cut_differently_takes_no_blob_of_other_work(runs):
    job = interrupted(client := fake_redis(), Merge, SORTED)
    other = replace(SORTED, task_words=170)
    assert_matches_reference(finish_job(job, InlineEngine(client), other), MODEL)
    assert max(runs.values()) == 2


def test_a_damaged_blob_of_the_last_attempt_is_made_anew(runs):
    job = interrupted(client := fake_redis(), Expand, SORTED)
    for key in client.keys("*data:expand*"):
        client.setrange(key, 20, b"junk")
    assert_matches_reference(finish_job(job, InlineEngine(client), SORTED), MODEL)
    assert max(runs.values()) == 2


class QuickEngine(InlineEngine):
    """Its workers end a task before the scheduler has stored the commit that came before it."""

    def __init__(self, client, **options):
        super().__init__(client, **options)
        self._heard = []

    def send(self, task, job_id):
        super().send(task, job_id)
        self._heard += super().receive(0)

    def receive(self, timeout):
        heard, self._heard = self._heard, []
        return heard


@pytest.mark.parametrize(("kind", "tuning"), [(Expand, SORTED), (Sweep, SWEPT)])
def test_blobs_made_ahead_of_the_last_commit_are_not_freed_under_the_next_attempt(
    caplog, kind, tuning
):
    job = interrupted(client := fake_redis(), kind, tuning, QuickEngine)
    assert_matches_reference(finish_job(job, QuickEngine(client), tuning), MODEL)
    assert "states were lost" not in caplog.text


def test_early_tasks_are_neither_run_twice_nor_freed_under_the_next_attempt(caplog, runs):
    client, tuning = fake_redis(), replace(SWEPT, task_words=8, overlap_workers=1)
    job = add_job(MODEL.toml(), "explore", seen="packed")

    def strike(task):
        if task.name.startswith("sweep-6-0-"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        finish_job(job, SlowFirstTasks(client, before_task=strike), tuning)
    assert any(name.startswith("sweep-7") for name in runs)
    requeue(job)
    assert_matches_reference(finish_job(job, QuickEngine(client), tuning), MODEL)
    assert [name for name, count in runs.items() if count > 1 and "map" not in name] == []
    assert "states were lost" not in caplog.text


def test_blobs_that_no_attempt_asks_for_are_freed_before_the_job_ends():
    job = interrupted(client := fake_redis(), Merge, SORTED)
    strays, held = set(client.keys("*data:merge-6-*")), {}

    def look(task):
        held[task.name.partition("-f")[0]] = strays & set(client.keys())

    finish_job(job, InlineEngine(client, before_task=look), replace(SORTED, task_words=170))
    assert (bool(held["merge-6-0"]), list(held.values())[-1]) == (True, set())


def test_a_task_that_a_pause_has_interrupted_just_goes_again(caplog):
    class Interrupting(InlineEngine):
        def receive(self, timeout):
            events = super().receive(timeout)
            if len(self.history) < 20:
                return [Failed(one.job, one.task, "not needed", "unwanted") for one in events]
            return events

    job = finish_job(add_job(MODEL.toml()), Interrupting(fake_redis()))
    assert_matches_reference(job, MODEL)
    assert not caplog.text
