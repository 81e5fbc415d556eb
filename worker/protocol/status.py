"""What a worker says of itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from plywave.common.progress import Bottleneck

LATELY_SECONDS = 5.0


@dataclass(frozen=True)
class Worker:
    """A living worker process."""

    name: str  # HOST:PID
    version: str
    refused: bool = False  # the scheduler has another version, and gives it no task
    job: int | None = None
    task: str | None = None
    tasks_done: int = 0
    rate: float = 0.0  # states written a second, lately
    busy: float = 0.0  # the share of the time that it worked, lately
    memory: int = 0  # its peak resident size, in bytes
    on_redis: float = 0.0  # the part of `busy` in which it waited for Redis
    on_archive: float = 0.0


def bottleneck(workers: Sequence[Worker]) -> Bottleneck:
    """What has lately taken most of the workers' time, and so what a running job waits for."""
    able = [worker for worker in workers if not worker.refused]
    shares: dict[Bottleneck, float] = {
        "workers": sum(one.busy - one.on_redis - one.on_archive for one in able),
        "redis": sum(one.on_redis for one in able),
        "archive": sum(one.on_archive for one in able),
        "scheduler": sum(1 - one.busy for one in able),
    }
    return max(shares, key=shares.__getitem__)


def refusal(name: str, version: str, wanted: str) -> str:
    return f"worker {name} is refused: it is {version}, the scheduler is {wanted}"
