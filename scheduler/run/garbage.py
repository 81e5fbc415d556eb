"""Free the states of jobs that have ended, however they came to be left.

A job may be cancelled or deleted with no scheduler at hand, and an old snapshot brings keys back.
"""

import time
from collections.abc import Collection
from typing import cast

from plywave.common.status import ACTIVE, RESTING
from plywave.db.database import Database
from plywave.db.jobs import Jobs
from plywave.store.backends.redis_errors import as_store_errors
from plywave.worker.cluster.servers import Stores

_KEYS_A_STEP = 5000
_ARCHIVE_SECONDS = 10  # a bucket charges for each listing


class GarbageCollector:
    def __init__(self, stores: Stores, database: Database) -> None:
        self._stores, self._database = stores, database
        self._cursors = [0] * len(stores.clients)
        self._archive_listed_at = -float("inf")

    def step(self, running: Collection[str] = ()) -> None:
        """Free any ended jobs' keys among the next few, so that a large Redis holds nobody up.

        Jobs whose tokens are in `running` are left alone until their driver has let go of them.
        """
        keys, archive = self._stores.keys, self._stores.archive
        ours = f"{self._database.identity()}-"
        for number, client in enumerate(self._stores.clients):
            with as_store_errors(client):
                page = client.scan(self._cursors[number], f"{keys.jobs}{ours}*", _KEYS_A_STEP)
                self._cursors[number], found = cast(tuple[int, list[bytes]], page)
                # With an archive, a job at rest needs nothing in Redis.
                others = set(map(keys.token_in, found)).difference(running)
                ended = self._ended(others, ACTIVE if archive else ACTIVE + RESTING)
                if strays := [key for key in found if keys.token_in(key) in ended]:
                    client.unlink(*strays)
        if archive and time.monotonic() > self._archive_listed_at + _ARCHIVE_SECONDS:
            self._archive_listed_at = time.monotonic()
            tokens = {token for token in archive.tokens() if token.startswith(ours)}
            for token in self._ended(tokens.difference(running), ACTIVE + RESTING):
                archive.store(token).destroy()

    def _ended(self, tokens: set[str], kept: tuple[str, ...]) -> set[str]:
        jobs = Jobs(self._database).statuses(tokens) if tokens else {}
        return tokens - {token for token, (_, status) in jobs.items() if status in kept}
