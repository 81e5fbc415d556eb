"""The Redis keys that the scheduler and the workers share. All begin with one prefix.

job:TOKEN:N:...    a job's store, on the N-th server
tasks:VERSION      Celery's queue
events:SCHEDULER   what workers tell one scheduler; it expires when that one stops listening
nudges             tells the scheduler that a job has been queued
workers            the roster
scheduler          the version of the scheduler that leads
unwanted           the names of tasks that workers are at, but no job needs
"""

import redis

from plywave.store.backends.redis_store import RedisStore


class Keys:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.jobs = f"{prefix}job:"
        self.roster = f"{prefix}workers"
        self.nudges = f"{prefix}nudges"
        self.scheduler = f"{prefix}scheduler"
        self.unwanted = f"{prefix}unwanted"

    def events(self, scheduler: str) -> str:
        return f"{self.prefix}events:{scheduler}"

    def store(self, client: redis.Redis, token: str, server: int) -> RedisStore:
        return RedisStore(client, f"{self.jobs}{token}:{server}:")

    def token_in(self, key: bytes) -> str:
        return key.decode(errors="replace").removeprefix(self.jobs).partition(":")[0]
