"""Make a pack of new boards, and hand each over as soon as its job has stored it."""

import os
import queue
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from plywave.client.connection import connect
from plywave.common.errors import JobError
from plywave.common.progress import Listener, Progress
from plywave.common.units import time_in_words
from plywave.common.wording import counted
from plywave.jobs.job import Job
from plywave.jobs.submission import Source, Submission
from plywave.jobs.wishes import wish_submission
from plywave.queries.boards import Boards
from plywave.queries.solutions import Board
from plywave.scheduler.plan.limits import CAPACITY

_SECONDS_TO_PAUSE = 5.0  # a job that waits for a service hears nothing, and must not hold us up


def generate(
    board: str | None = None,
    count: int = 10,
    *,
    like: Source | None = None,
    rules: str | os.PathLike[str] | None = None,
    entry: int | None = None,
    pieces: str | None = None,
    floor: str | None = None,
    min_cost: int = 1,
    max_cost: int | None = None,
    unique: bool = False,
    minimal: bool = False,
    seed: int | None = None,
    metric: str | None = None,
    max_states: int | None = None,
    time_limit: float | str | None = None,
    engine: str = "auto",
    workers: int | None = None,
    **options: Any,
) -> Iterator[Board]:
    """New boards of a kind and size, such as "rush:6x6", or `like` a level, as they are found.

    One of a kind is the hardest of all that its moves lead to. One like a level has the same marks
    in other places. At a limit, or if no more exist, they end early with a warning. They are made
    by a stored job, which takes `options` such as `tags`, and is paused if the iterator is dropped.
    """
    given = dict(locals())
    given |= given.pop("options")
    return _as_found(wish_submission("generate", given.pop("board"), given.pop("like"), given))


def make_pack(
    submission: Submission, on_board: Callable[[Board], None], listener: Listener | None = None
) -> Job:
    """Run a pack's job to its end."""
    client, given = connect(), 0

    def hand_over(job: Job) -> None:
        nonlocal given
        for board in Boards(job.stored).of_the_pack(range(given, job.boards or 0)):
            given += 1
            on_board(board)

    def listen(progress: Progress) -> None:
        if progress.job and progress.boards > given:
            hand_over(client.followed_job(progress.job))
        if listener:
            listener(progress)

    hand_over(job := client.search(submission.spec, listen))
    if job.status == "failed":
        raise JobError(f"job {job.id} failed: {job.message}", job.id)
    return job


def shortfall(job: Job) -> str | None:
    """Why a pack that has ended has fewer boards than were wanted, if it has."""
    spec = job.record.spec
    if not (spec.wish and job.falls_short):
        return None
    found = f"found {job.boards:,} of {counted(spec.wish.count, 'board')}"
    if job.record.stopped_by == "time":
        return f"{found} within the time limit of {time_in_words(spec.time_limit or 0)}"
    if job.record.stopped_by == CAPACITY:
        return f"{found} and {job.message}; wish for less, or give a --time-limit to search longer"
    return f"{found}: {job.message or f'job {job.id} is {job.status}'}"


def _as_found(submission: Submission) -> Iterator[Board]:
    """A job runs within one call, so it takes a thread to yield its boards meanwhile."""
    news: queue.SimpleQueue[Board | Job | BaseException] = queue.SimpleQueue()
    is_dropped = threading.Event()

    def pause_if_dropped(_: Progress) -> None:
        if is_dropped.is_set():
            raise KeyboardInterrupt

    def run() -> None:
        try:
            news.put(make_pack(submission, news.put, pause_if_dropped))
        except BaseException as error:
            news.put(error)

    (thread := threading.Thread(target=run, daemon=True)).start()
    try:
        while isinstance(last := news.get(), Board):
            yield last
    finally:
        is_dropped.set()
        thread.join(_SECONDS_TO_PAUSE)
    if isinstance(last, BaseException):
        raise last
    if why := shortfall(last):
        warnings.warn(why, stacklevel=2)
