"""What a worker says of itself."""

from dataclasses import dataclass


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


def refusal(name: str, version: str, wanted: str) -> str:
    return f"worker {name} is refused: it is {version}, the scheduler is {wanted}"
