"""Free the Redis keys of jobs that have ended, however they came to be left.

A job may be cancelled or deleted with no scheduler at hand, and an old snapshot brings keys back.
"""

from typing import cast

import redis

from plywave.db.database import Database
from plywave.db.models import ACTIVE, RESTING
from plywave.store.redis_address import explained
from plywave.worker.keys import Keys

_KEYS_A_STEP = 5000


class Sweeper:
    def __init__(self, client: redis.Redis, keys: Keys, database: Database) -> None:
        self._client, self._keys, self._database = client, keys, database
        self._cursor = 0

    def step(self) -> None:
        """Look at the next few keys, so that a large shared Redis holds nobody up."""
        ours = f"{self._keys.jobs}{self._database.identity()}-*"
        with explained(self._client):
            page = self._client.scan(self._cursor, match=ours, count=_KEYS_A_STEP)
            self._cursor, found = cast(tuple[int, list[bytes]], page)
            if not found:
                return
            jobs = self._database.statuses(set(map(self._keys.token_in, found)))
            kept = {token for token, (_, status) in jobs.items() if status in ACTIVE + RESTING}
            if strays := [key for key in found if self._keys.token_in(key) not in kept]:
                self._client.unlink(*strays)
