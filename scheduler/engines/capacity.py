"""How much room a service's servers have for one job."""

from collections.abc import Iterable

from plywave.common import machine
from plywave.store.backends.redis_address import CONNECT_SECONDS
from plywave.store.backends.redis_store import Memory, memory_of
from plywave.worker.cluster.servers import Servers, Stores

_ONE_JOB = 2 / 3  # Redis rounds each blob's size up, by as much as a quarter


def default_memory_limit(servers: Servers) -> int:
    """The memory limit of a job that sets none."""
    stores = servers.connect(CONNECT_SECONDS)
    try:
        return room_for_a_job(stores, memory_limits(map(memory_of, stores.clients)))
    finally:
        for client in stores.clients:
            client.close()


def memory_limits(memories: Iterable[Memory]) -> list[int]:
    return [server.limit or machine.memory() * 3 // 4 for server in memories]


def room_for_a_job(stores: Stores, limits: list[int]) -> int:
    in_archive = stores.archive.room() if stores.archive else 0
    return int(len(limits) * min(limits) * _ONE_JOB) + in_archive
