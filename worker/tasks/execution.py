"""Run a task. Its output is a pure function of committed input, and the first write wins."""

import logging
import time
from collections.abc import Callable
from typing import Any

import msgspec

from plywave.native.loader import on_first_use
from plywave.puzzles.errors import PuzzleError
from plywave.store.codecs.blobs import BlobWriter, trailer_of
from plywave.store.errors import LostDataError, StoreError, UnavailableError
from plywave.worker.protocol import messages
from plywave.worker.protocol.events import Compiling, Done, Event, Failed, Report, fault_of
from plywave.worker.protocol.messages import Task
from plywave.worker.tasks import (
    census,
    claims,
    collecting,
    designs,
    distances,
    dives,
    layers,
    partitions,
    sorted_runs,
)
from plywave.worker.tasks.context import Context, Contexts
from plywave.worker.tasks.interrupts import UnwantedError, interruptible

log = logging.getLogger(__name__)

HANDLERS: dict[type[Task], Callable[[Any, Context, BlobWriter], Report]] = {
    messages.Seed: sorted_runs.seed,
    messages.ListGoals: sorted_runs.list_goals,
    messages.Expand: sorted_runs.expand,
    messages.Merge: sorted_runs.merge,
    messages.Recount: claims.recount,
    messages.RuleOut: dives.rule_out,
    messages.Dive: dives.dive,
    messages.Collect: collecting.collect,
    messages.MapPartitions: partitions.map_partitions,
    messages.Convert: partitions.convert,
    messages.Sweep: partitions.sweep,
    messages.Spread: layers.spread,
    messages.Trace: layers.trace,
    messages.CountGoals: layers.count_goals,
    messages.Tabulate: distances.tabulate,
    messages.TabulatePartitions: distances.tabulate_partitions,
    messages.Survey: census.survey,
    messages.Draw: census.draw,
    messages.Design: designs.design,
}


def perform(task: Task, contexts: Contexts, tell: Callable[[Event], None]) -> None:
    """Run a task and tell its outcome. This never raises: the scheduler decides what to retry."""
    outcome: Event
    on_first_use.set(lambda what: tell(Compiling(task.job, task.name, what)))
    try:
        with interruptible(task.name):
            context = contexts.get(task.job)
            began = time.perf_counter()
            report, size = report_on(task, context)
        outcome = Done(task.job, task.name, report, size, time.perf_counter() - began)
    except UnwantedError:
        outcome = Failed(task.job, task.name, "its job no longer needs it", "unwanted")
    except (LostDataError, UnavailableError) as error:
        outcome = Failed(task.job, task.name, str(error), fault_of(error))
    except Exception as error:
        log.debug("task raised", exc_info=True, extra={"task": task.name})
        kind = "" if isinstance(error, StoreError | PuzzleError) else f"{type(error).__name__}: "
        outcome = Failed(
            task.job, task.name, f"{kind}{error}", "task", isinstance(error, PuzzleError)
        )
    tell(outcome)


def report_on(task: Task, context: Context) -> tuple[Report, int]:
    """The index of the task's blob, and its size. Another copy of the task may have made it."""
    blob = context.store.published(task.name)
    blob = _run(task, context) if blob is None else blob
    # The offsets that hold are those of the write that won.
    return msgspec.json.decode(trailer_of(task.name, blob), type=Report), len(blob)


def _run(task: Task, context: Context) -> bytes:
    blob = BlobWriter(task.name, context.puzzle.words, context.description.page_size)
    report = HANDLERS[type(task)](task, context, blob)
    report.files = context.puzzle.new_files()
    # Where all moves cost the same, successors are merged before the next commit.
    lasting = bool(report.levels or report.layers or report.moves) or context.puzzle.weighted
    lasting |= isinstance(task, messages.Dive)
    return context.store.publish(task.name, blob.finish(msgspec.json.encode(report)), lasting)
