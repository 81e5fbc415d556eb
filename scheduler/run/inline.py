"""Carry out a small job's plan at once: the same tasks, with no queue, store or commit between."""

import time
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from plywave.db.database import Finished
from plywave.db.models import JobRow
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.plan import instructions as do
from plywave.scheduler.plan.context import Tuning
from plywave.scheduler.plan.job_plan import plan
from plywave.scheduler.run.attempt import brief_for, columns_of, first_state, graph_pages
from plywave.store.backends.memory import MemoryStore
from plywave.worker.tasks.context import Context
from plywave.worker.tasks.execution import report_on

_MOST_STATES = 200_000
_MOST_SECONDS = 2.0
_LEAST_MEMORY = 2**24  # a job with a lower limit must be watched


def run_if_small(job: JobRow, puzzle: Puzzle[Any]) -> Finished | None:
    """Fills in the job's results. None if it needs an engine, or meets a limit."""
    if puzzle.kind == "python" or (job.memory_limit or _LEAST_MEMORY) < _LEAST_MEMORY:
        return None
    began, store, state = time.monotonic(), MemoryStore(), first_state(job, puzzle, "packed")
    brief = brief_for(job, puzzle, state, Tuning(), "packed", lambda: 1)
    brief = replace(brief, max_states=min(job.max_states or _MOST_STATES, _MOST_STATES))
    context = Context.of(brief.search(job.puzzle), puzzle, store)
    done = Finished.of(job)
    for instruction in plan(brief, state):
        match instruction:
            case do.Dispatch():
                instruction.reports = [report_on(task, context)[0] for task in instruction.tasks]
            case do.Commit(levels, counts):
                if levels and not levels[0].cost:  # a new pass
                    done.levels.clear()
                done.levels.update((level.cost, level.size) for level in levels)
                done.counts.update(counts)
            case do.CopyPages():
                done.pages.extend(graph_pages(instruction, store))
            case do.Finish(goal_positions, reason, distances, pages):
                for column, value in columns_of(state).items():
                    setattr(job, column, value)
                done.distances.update(distances)
                job.status, job.engine, job.message = "done", "local", reason
                job.pages, job.seconds = pages, time.monotonic() - began
                job.finished_at, job.goal_positions = datetime.now(UTC), goal_positions
                return done
        if time.monotonic() > began + min(job.time_limit or _MOST_SECONDS, _MOST_SECONDS):
            break
    return None
