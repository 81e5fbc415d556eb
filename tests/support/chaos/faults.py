"""What can befall a running job. Each fault prepares, waits for its moment, strikes and heals."""

import signal
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any, cast

from plywave.common.settings import read_settings

from support.chaos.trials import EmbeddedTrial, ServiceTrial
from support.servers import filled
from support.service import Process

PAST_A_LEASE = 8.0


def kill_a_worker(trial: ServiceTrial) -> None:
    trial.moment()
    trial.service.kill(trial.random.choice(trial.service.workers))
    trial.struck()


def kill_all_workers(trial: ServiceTrial) -> None:
    trial.moment()
    trial.service.kill(*trial.service.workers)
    trial.service.start_worker()
    trial.struck()


def kill_the_scheduler(trial: ServiceTrial) -> None:
    [leader] = trial.service.schedulers
    if standby := trial.random.random() < 0.5:
        trial.service.start_scheduler()
    trial.moment()
    trial.service.kill(leader)
    if not standby:
        trial.service.start("scheduler")
    trial.struck()


@contextmanager
def _frozen(process: Process) -> Iterator[None]:
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def freeze_a_worker(trial: ServiceTrial) -> None:
    trial.moment()
    with _frozen(trial.random.choice(trial.service.workers)):
        trial.confirm_hit()
        time.sleep(trial.random.uniform(PAST_A_LEASE - 1.5, PAST_A_LEASE))  # often in mid-job
    trial.healed()


def freeze_the_scheduler(trial: ServiceTrial) -> None:
    [leader] = trial.service.schedulers
    standby = trial.service.start_scheduler()
    trial.moment()
    with _frozen(leader):
        time.sleep(trial.random.uniform(PAST_A_LEASE - 1.5, PAST_A_LEASE))
    trial.healed()
    time.sleep(1)
    took_over = trial.service.events(pid=standby.pid, event="leading")
    trial.service.kill(leader if took_over else standby)


def restart_redis_empty(trial: ServiceTrial) -> None:
    redis = trial.service.redis
    trial.moment()
    redis.stop()
    trial.confirm_hit()
    redis.snapshot.unlink(missing_ok=True)
    time.sleep(trial.random.uniform(0, 2))
    redis.start()
    trial.healed()


def flush_redis(trial: ServiceTrial) -> None:
    trial.moment()
    trial.service.redis.client.flushall()
    trial.struck()


def restore_an_older_snapshot(trial: ServiceTrial) -> None:
    redis = trial.service.redis
    trial.moment()
    redis.client.save()
    time.sleep(trial.random.uniform(0.05, 0.4))
    redis.stop()
    try:
        trial.confirm_hit()
    finally:
        redis.start()
    trial.healed()


def _any_key(trial: ServiceTrial) -> Any:
    """Mostly the job's own, as the others are few and short-lived."""
    client = trial.service.redis.client
    pattern = trial.random.choice(["*", "*job:*", "*:data:*", "*:data:*"])
    trial.moment()
    return trial.random.choice(sorted(client.scan_iter(pattern)) or [b"none"])


def evict_a_key(trial: ServiceTrial) -> None:
    trial.service.redis.client.delete(_any_key(trial))
    trial.struck()


def damage_a_key(trial: ServiceTrial) -> None:
    client, random, key = cast(Any, trial.service.redis.client), trial.random, _any_key(trial)
    kind, way = client.type(key), random.randrange(4)
    if way == 0:  # a key of another type
        client.delete(key)
        client.set(key, b"junk") if kind != b"string" else client.rpush(key, b"junk")
    elif kind == b"string" and (data := client.get(key)):
        at = random.randrange(len(data))
        if way == 1:
            client.set(key, data[:at], xx=True)
        else:
            client.setrange(key, at, bytes([data[at] ^ 1 << random.randrange(8)]))
    elif kind == b"set":
        client.spop(key) if way == 1 else client.sadd(key, random.randbytes(8))
    elif kind == b"hash":
        client.hset(key, client.hrandfield(key) or b"field", b"junk")
    elif kind == b"list":
        client.lpush(key, b"junk")
    trial.struck()


def fill_redis(trial: ServiceTrial) -> None:
    client = trial.service.redis.client
    trial.moment()
    client.config_set("maxmemory", 1)
    try:
        time.sleep(trial.random.uniform(1, 3))
        trial.confirm_hit()
    finally:
        client.config_set("maxmemory", 0)
    trial.healed()


def restart_postgresql(trial: ServiceTrial) -> None:
    server = trial.service.postgresql
    assert server
    trial.moment()
    server.stop()
    time.sleep(trial.random.uniform(0, 3))
    server.start()
    trial.healed()


def lock_sqlite(trial: ServiceTrial) -> None:
    trial.moment()
    with closing(sqlite3.connect(trial.service.home / "plywave.db", timeout=30)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM jobs").fetchone()
        time.sleep(trial.random.uniform(1, PAST_A_LEASE))
    trial.healed()


def fill_the_disk(trial: ServiceTrial) -> None:
    trial.moment()
    with filled(trial.service.home):
        time.sleep(trial.random.uniform(1, 4))
        trial.confirm_hit()
    trial.healed()


def spoil_the_cache(trial: ServiceTrial) -> None:
    trial.moment()
    for copy in (trial.service.folder / "cache").glob("*/*/*"):
        with suppress(OSError), copy.open("r+b") as file:
            file.seek(trial.random.randrange(2**16))
            ways: list[Any] = [file.truncate, copy.unlink, partial(file.write, b"junk")]
            trial.random.choice(ways)()
    trial.struck()


def kill_the_scheduler_and_all_workers(trial: ServiceTrial) -> None:
    trial.meet(kill_the_scheduler, kill_all_workers)


def kill_the_scheduler_and_damage_a_key(trial: ServiceTrial) -> None:
    trial.meet(kill_the_scheduler, damage_a_key)


def kill_the_scheduler_and_restore_a_snapshot(trial: ServiceTrial) -> None:
    trial.meet(kill_the_scheduler, restore_an_older_snapshot)


def freeze_the_scheduler_and_a_worker(trial: ServiceTrial) -> None:
    trial.meet(freeze_the_scheduler, freeze_a_worker)


def ctrl_c_and_resume(trial: EmbeddedTrial) -> str | None:
    return trial.end_and_resume(signal.SIGINT)


def kill_and_resume(trial: EmbeddedTrial) -> str | None:
    return trial.end_and_resume(signal.SIGKILL)


def fill_its_disk(trial: EmbeddedTrial) -> None:
    with filled(read_settings().home_folder):
        time.sleep(trial.random.uniform(1, 4))
        trial.confirm_hit()
