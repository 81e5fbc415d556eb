"""What a job waits for."""

import time

import pytest

import plywave
from plywave.store.backends.directory import DirectoryStore
from plywave.store.backends.redis_store import RedisStore
from plywave.store.backends.service_store import ServiceStore
from plywave.store.backends.waits import take_waits
from plywave.worker.protocol.status import bottleneck

from support.harness import fake_redis

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("shares", "expected"),
    [
        ({"busy": 0.9, "on_redis": 0.2}, "workers"),
        ({"busy": 0.9, "on_redis": 0.6}, "redis"),
        ({"busy": 0.9, "on_redis": 0.2, "on_archive": 0.5}, "archive"),
        ({"busy": 0.3}, "scheduler"),
    ],
)
def test_it_is_what_takes_most_of_the_time_of_the_workers_that_get_tasks(shares, expected):
    refused = [plywave.Worker("old", "0", refused=True)] * 3
    assert bottleneck([plywave.Worker("new", "1", **shares), *refused]) == expected


def test_no_worker_at_all_is_a_wait_for_workers():
    assert bottleneck([]) == "workers"


def test_a_wait_for_the_archive_is_not_one_for_redis(tmp_path, monkeypatch):
    store = ServiceStore([RedisStore(fake_redis(), "job:")], archive := DirectoryStore(tmp_path))
    store.open(b"{}")
    now, publish = [0.0], archive.publish

    def slowly(*arguments):
        now[0] += 3
        return publish(*arguments)

    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    monkeypatch.setattr(archive, "publish", slowly)
    take_waits()
    store.publish("blob", b"states", lasting=True)
    assert take_waits() == {"archive": 3, "redis": 0}
