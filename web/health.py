"""Look at each part of the service."""

from contextlib import suppress
from typing import NamedTuple

from plywave import control, settings
from plywave.db.database import Database
from plywave.db.errors import DatabaseError
from plywave.errors import PlywaveError
from plywave.store.errors import StoreError
from plywave.worker.status import Worker


class Health(NamedTuple):
    parts: dict[str, str]  # each is ok or down, or unknown if what would tell is down
    workers: list[Worker]


def look(database: Database) -> Health:
    parts = {"database": "down", "redis": "down", "scheduler": "unknown", "workers": "unknown"}
    workers: list[Worker] = []
    with suppress(DatabaseError):
        parts |= {"scheduler": _word(database.has_scheduler()), "database": "ok"}
    with suppress(StoreError, PlywaveError):
        if address := settings.redis_address():
            workers = [worker for worker in control.list_workers() if not worker.refused]
            parts["workers"] = _word(bool(workers))
            for shard in settings.backing(address).addresses[1:]:
                shard.check()
            parts["redis"] = "ok"
    return Health(parts, workers)


def _word(is_well: bool) -> str:
    return "ok" if is_well else "down"
