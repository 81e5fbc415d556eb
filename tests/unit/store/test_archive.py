"""States over several Redis servers, with an archive behind them."""

import errno
import itertools
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plywave
from plywave.scheduler.plan.context import Tuning
from plywave.scheduler.run import driver, recovery
from plywave.scheduler.run.garbage import GarbageCollector
from plywave.store.backends.archive import open_archive
from plywave.store.backends.redis_store import RedisStore
from plywave.store.errors import LostDataError
from plywave.worker.protocol.messages import Merge, Seed, Trace

from support import reference
from support.harness import (
    InlineEngine,
    assert_matches_reference,
    database,
    fake_redis,
    run_job,
)
from support.random_puzzles import cases, tunings

STEP_BY_STEP = Tuning(levels_ahead=0, chunk_size=100, narrow=10)
SIX_PANCAKES = reference.Pancakes((3, 6, 1, 5, 2, 4))


@pytest.fixture(autouse=True)
def no_back_off(monkeypatch):
    monkeypatch.setattr(recovery, "_LONGEST_BACK_OFF_SECONDS", 0)


@pytest.fixture
def archive(tmp_path):
    return open_archive(str(tmp_path / "archive"))


def engine_on(clients, archive, before_task=None):
    return InlineEngine(clients[0], None, before_task, clients[1:], archive)


def seeds(engine):
    return sum(isinstance(task, Seed) for task in engine.history)


@settings(max_examples=100)
@given(case=cases(), tuning=tunings, random=st.randoms(use_true_random=True))
def test_a_job_that_loses_redis_never_starts_over(archive, monkeypatch, case, tuning, random):
    model, mode, budget = case
    clients, turns = [fake_redis() for _ in range(random.randint(1, 3))], itertools.count()
    moments = {1 + int(30 ** random.random()) for _ in range(2)}
    monkeypatch.setattr(RedisStore, "has_room_to_spare", lambda *_: random.random() < 0.7)

    def strike(task):
        if next(turns) in moments:
            random.choice(clients).flushall()

    engine = engine_on(clients, archive, strike)
    assert_matches_reference(run_job(model.toml(), engine, mode, budget, "packed", tuning), model)
    assert seeds(engine) == 1
    assert (archive.tokens(), sum(client.dbsize() for client in clients)) == ([], 0)


def test_redis_holds_only_the_levels_that_dedupe_needs_and_every_server_has_some(archive):
    clients, held, used = [fake_redis() for _ in range(3)], {}, set()

    def look(task):
        keys = [client.keys("*:data:merge-*") for client in clients]
        used.update(number for number, client in enumerate(clients) if client.keys("*:data:*"))
        if isinstance(task, Merge) and task.name.startswith(f"merge-{task.cost}-0-"):
            held[task.cost] = {int(key.split(b"merge-")[1][:1]) for some in keys for key in some}

    job = run_job(
        SIX_PANCAKES.toml(),
        engine_on(clients, archive, look),
        "solve",
        None,
        "packed",
        STEP_BY_STEP,
    )
    assert_matches_reference(job, SIX_PANCAKES)
    assert [held[cost] for cost in (4, 5, 6)] == [{2, 3}, {3, 4}, {4, 5}]
    assert used == {0, 1, 2}


@pytest.mark.parametrize(("where", "starts"), [("redis", 1), ("archive", 2), ("all gone", 2)])
def test_damage_costs_the_whole_job_only_in_the_archive(archive, tmp_path, where, starts):
    client, struck = fake_redis(), []

    def strike(task):
        if struck or not isinstance(task, Merge if where == "redis" else Trace):
            return
        if where == "redis" and task.cost == 4:
            struck.extend(client.setrange(key, 20, b"junk") for key in client.keys("*:merge-2-*"))
        elif where == "archive":
            struck.extend(file.write_bytes(b"junk") for file in tmp_path.glob("*/*/merge-2-*"))
        elif where == "all gone":
            struck.append(shutil.rmtree(tmp_path / "archive"))

    engine = engine_on([client], archive, strike)
    job = run_job(SIX_PANCAKES.toml(), engine, seen="packed", tuning=STEP_BY_STEP)
    assert_matches_reference(job, SIX_PANCAKES)
    assert (bool(struck), seeds(engine)) == (True, starts)


def test_a_worker_with_the_servers_in_another_order_or_another_archive_finds_no_job(
    archive, tmp_path
):
    clients = [fake_redis(), fake_redis(), fake_redis()]
    engine_on(clients, archive).store("job").open(b"about")
    assert engine_on(clients, archive).store("job").description() == b"about"
    swapped, elsewhere = [clients[0], clients[2], clients[1]], open_archive(str(tmp_path / "other"))
    for stranger in (engine_on(swapped, archive), engine_on(clients, elsewhere)):
        with pytest.raises(LostDataError, match="has worker"):
            stranger.store("job").description()


def test_the_sweep_leaves_a_resting_job_only_in_the_archive_and_an_ended_one_nowhere(archive):
    clients = [fake_redis(), fake_redis()]
    engine = engine_on(clients, archive)
    kept, ended = (run_job("klotski", engine, max_states=100) for _ in range(2))
    plywave.cancel(ended.id)
    archive.store("of-another-database").open(b"about")
    GarbageCollector(engine.stores, database()).step()
    assert set(archive.tokens()) == {kept.record.token, "of-another-database"}
    assert [client.keys() for client in clients] == [[], []]


@pytest.mark.parametrize(
    ("number", "status"), [("EIO", "done"), ("ESTALE", "done"), ("EACCES", "failed")]
)
def test_an_outage_of_the_directory_is_waited_for(archive, monkeypatch, number, status):
    monkeypatch.setattr(driver, "RETRY_SECONDS", 0)
    monkeypatch.setattr(driver, "_TROUBLE_SHOWN_SECONDS", 0)
    write, calls, code = Path.write_bytes, itertools.count(), getattr(errno, number)

    def write_or_fail(path, data):
        if 2 < next(calls) < 12:
            raise OSError(code, os.strerror(code))
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", write_or_fail)
    job = run_job(SIX_PANCAKES.toml(), engine_on([fake_redis()], archive), tuning=STEP_BY_STEP)
    assert job.status == status
    if status == "done":
        assert_matches_reference(job, SIX_PANCAKES)
