"""A job that is cut short in the middle of a level keeps the tasks that were done."""

from collections import Counter
from dataclasses import replace

import pytest

from plywave.scheduler.plan.context import Tuning
from plywave.worker.protocol.messages import Expand, Merge, Sweep
from plywave.worker.tasks import execution

from support import reference
from support.harness import (
    InlineEngine,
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


def interrupted(client, kind, tuning):
    """A job that Ctrl-C has paused, two tasks into a wide level."""
    job = add_job(MODEL.toml(), strategy="bfs", seen="packed")

    def strike(task):
        if isinstance(task, kind) and task.name.split("-")[1:3] == ["6", "2"]:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        finish_job(job, InlineEngine(client, before_task=strike), tuning)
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
    assert [name for name, count in runs.items() if count > 1 and "survey" not in name] == []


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
