"""Run a task. Its output is a pure function of committed input, and the first write wins."""

import logging
from collections.abc import Callable

import msgspec

from plywave.store.backend import StoreError
from plywave.store.blobs import BlobWriter
from plywave.worker.context import Context, Contexts
from plywave.worker.messages import (
    Compiling,
    Done,
    Event,
    Expand,
    Failed,
    Merge,
    Report,
    Seed,
    Task,
    Trace,
)

log = logging.getLogger(__name__)


def perform(task: Task, contexts: Contexts, tell: Callable[[Event], None]) -> None:
    """Tells of the outcome instead of raising: the scheduler decides what to retry."""
    outcome: Event
    try:
        context = contexts.get(task.job, lambda: tell(Compiling(task.job, task.name)))
        outcome = Done(task.job, task.name, _run(task, context))
    except Exception as error:
        log.debug("task %s of job %s failed", task.name, task.job, exc_info=True)
        kind = "" if isinstance(error, StoreError) else f"{type(error).__name__}: "
        outcome = Failed(task.job, task.name, f"{kind}{error}")
    tell(outcome)


def _run(task: Task, context: Context) -> Report:
    # These import the store's kernels, which only `load_kernel` may be the first to do.
    from plywave.worker import layers, levels

    blob = BlobWriter(task.name, context.puzzle.words, context.search.page_size)
    match task:
        case Seed():
            report = levels.seed(context, blob)
        case Expand():
            report = levels.expand(task, context, blob)
        case Merge():
            report = levels.merge(task, context, blob)
        case Trace():
            report = layers.trace(task, context, blob)
    winner = blob.publish(context.store, msgspec.json.encode(report))
    return msgspec.json.decode(winner, type=Report)
