"""Run a task. Its output is a pure function of committed input, and the first write wins."""

import logging
import time
from collections.abc import Callable

import msgspec

from plywave.native.loader import on_first_use
from plywave.puzzles.errors import PuzzleError
from plywave.store.codecs.blobs import BlobWriter, trailer_of
from plywave.store.errors import FullError, LostDataError, StoreError, UnavailableError
from plywave.worker.protocol.messages import (
    Compiling,
    Done,
    Event,
    Expand,
    Failed,
    Merge,
    Reach,
    Report,
    Seed,
    Sweep,
    Tabulate,
    Task,
    Trace,
)
from plywave.worker.tasks import bitmaps, distances, layers, levels
from plywave.worker.tasks.context import Context, Contexts
from plywave.worker.tasks.interrupts import UnwantedError, interruptible

log = logging.getLogger(__name__)


def perform(task: Task, contexts: Contexts, tell: Callable[[Event], None]) -> None:
    """Tells of the outcome instead of raising: the scheduler decides what to retry."""
    outcome: Event
    on_first_use.set(lambda what: tell(Compiling(task.job, task.name, what)))
    try:
        with interruptible(task.name):
            context = contexts.get(task.job)
            began = time.perf_counter()
            report, size = report_on(task, context)
        outcome = Done(task.job, task.name, report, size, time.perf_counter() - began)
    except UnwantedError:
        outcome = Failed(task.job, task.name, "its job no longer needs it", "data")
    except LostDataError as error:
        outcome = Failed(task.job, task.name, str(error), "data")
    except UnavailableError as error:
        outcome = Failed(
            task.job, task.name, str(error), "full" if isinstance(error, FullError) else "store"
        )
    except Exception as error:
        log.debug("task raised", exc_info=True, extra={"task": task.name})
        kind = "" if isinstance(error, StoreError | PuzzleError) else f"{type(error).__name__}: "
        outcome = Failed(task.job, task.name, f"{kind}{error}")
    tell(outcome)


def report_on(task: Task, context: Context) -> tuple[Report, int]:
    """The index of the task's blob, and its size. Another copy of the task may have made it."""
    blob = context.store.published(task.name)
    blob = _run(task, context) if blob is None else blob
    # The offsets that hold are those of the write that won.
    return msgspec.json.decode(trailer_of(task.name, blob), type=Report), len(blob)


def _run(task: Task, context: Context) -> bytes:
    blob = BlobWriter(task.name, context.puzzle.words, context.search.page_size)
    match task:
        case Seed() if context.ranking:
            report = bitmaps.seed(context.ranking, blob)
        case Seed():
            report = levels.seed(task, context, blob)
        case Expand():
            report = levels.expand(task, context, blob)
        case Merge():
            report = levels.merge(task, context, blob)
        case Sweep():
            report = bitmaps.sweep(task, context, blob)
        case Trace():
            report = layers.trace(task, context, blob)
        case Reach():
            report = layers.count_goals(task, context)
        case Tabulate():
            report = distances.tabulate(task, context, blob)
    # Where all moves cost the same, successors are merged before the next commit.
    lasting = bool(report.levels or report.layers) or context.puzzle.weighted
    return context.store.publish(task.name, blob.finish(msgspec.json.encode(report)), lasting)
