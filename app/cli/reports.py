"""Jobs and solutions in words. Users' text is printed as it is, never as markup."""

from __future__ import annotations

import json
import shutil
import sys
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from plywave.common.units import size_in_words, time_in_words
from plywave.common.wording import counted, printable

if TYPE_CHECKING:
    from plywave.common.costs import Cost
    from plywave.common.progress import Progress
    from plywave.job import Job
    from plywave.queries.solutions import Solution
    from plywave.worker.protocol.status import Worker


def is_terminal() -> bool:
    return sys.stdout.isatty()


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def solutions_of(job: Job) -> str:
    cheapest = "cheapest solution" if job._puzzle.weighted else "shortest solution"
    return counted(job.solution_count, "plan" if job.mode == "all" else cheapest)


def outcome(job: Job) -> str:
    if job.status != "done":
        because = f": {printable(job.message)}" if job.message else ""
        return f"{job.status} with {counted(job.states, 'position')} found{because}"
    unit = job._puzzle.unit
    within = "" if job.budget is None else f" within {counted(job.budget, unit)}"
    if job.mode == "explore":
        farthest = counted(job.levels[-1].cost, unit)
        return f"{counted(job.states, 'position')}{within}, the farthest {farthest} away"
    if not job.solved and job.message:
        return f"no solution: {printable(job.message)}"
    if not job.solved:
        stuck = job.states == 1 and job.budget is None
        return f"no solution{within}{'; no move is possible from the start' * stuck}"
    if job.mode == "all":
        return f"{solutions_of(job)}{within}, the best in {counted(job.cost, unit)}"
    goals = counted(job.goal_positions, "goal position")
    return f"{counted(job.cost, unit)}, {goals}, {solutions_of(job)}"


def next_step(job: Job) -> str:
    if job.status in ("queued", "running"):
        return f"'plywave watch {job.id}' follows it."
    if job.status in ("paused", "stopped"):
        higher = " with a higher limit" * (job.status == "stopped")
        resume, cancel = f"'plywave resume {job.id}'", f"'plywave cancel {job.id}'"
        return f"{resume}{higher} goes on; {cancel} frees its states."
    if job.keep and job.status == "done":
        return f"'plywave hint {job.id}' and 'plywave hardest {job.id}' use its distances."
    return f"'plywave show {job.id}' replays a solution." if job.solved else ""


def activity(progress: Progress) -> str:
    chunks = ""
    if progress.chunks:
        chunks = f", {progress.chunks_done:,} of {counted(progress.chunks, 'chunk')}"
    if progress.stage:
        chunks += f" ({progress.stage})"
    match progress.phase:
        case "waiting":
            return f"waiting: {printable(progress.message or '')}"
        case "compiling":
            return f"{progress.stage}; later runs skip this"
        case "counting":
            return f"counting the solutions{chunks}"
        case "merging":
            return f"merging the successors of level {progress.cost}{chunks}"
    return f"expanding level {progress.cost}{chunks}"


def resources(progress: Progress) -> str:
    memory = f"memory {size_in_words(progress.memory)} of {size_in_words(progress.memory_limit)}"
    words = [memory, counted(progress.workers, "worker")]
    if progress.total:
        words.append(f"{progress.states / progress.total:.1%} of {_cell(progress.total)} states")
    if progress.seconds_left is not None:
        left = time_in_words(max(1, round(progress.seconds_left)))
        words.append("centuries left" if progress.seconds_left > 10**10 else f"about {left} left")
    return ", ".join(words)


def heading(job: Job, solution: Solution) -> str:
    return f"rank {solution.rank}, {counted(solution.cost, job._puzzle.unit)}"


def print_result(job: Job) -> None:
    print(f"{job.name}: {outcome(job)}")
    if job.mode == "explore":
        _print_levels(job)
    elif job.solved:
        print()
        if is_terminal() and not job._puzzle.weighted:
            from plywave.cli import boards

            boards.print_ends(job.solution())
        for solution in job.solutions(limit=None if job.mode == "all" else 1):
            print_solution(job, solution)
        if not job._puzzle.weighted:
            print()
    if job.metric and job.status == "done":
        print(metric_note(job))
    if job.note and job.mode != "explore":
        print(job.note)
    if (job.reason and job.mode != "explore") or job.symmetries > 1 or job._row.symmetry:
        print(f"Strategy: {strategy_of(job)}.")
    saw = f"Job {job.id} saw {counted(job.states, 'position')} in {job.seconds:,.1f} s."
    if job.answered_from:
        saw = (
            f"Job {job.id} has the stored answer of job {job.answered_from}; --fresh searches anew."
        )
    print(f"{saw} {next_step(job)}".rstrip())


def strategy_of(job: Job) -> str:
    classes = f", storing one position for up to {job.symmetries} symmetric ones" * (
        job.symmetries > 1
    )
    return f"{job.strategy}{classes}{f' ({job.reason})' if job.reason else ''}"


def metric_note(job: Job) -> str:
    metrics = job._puzzle.metrics
    others = " or ".join(f"--metric {name}" for name in metrics if name != job.metric)
    return f"One {job._puzzle.unit} is {metrics[str(job.metric)]}; {others} counts differently."


def print_solution(job: Job, solution: Solution) -> None:
    if not job._puzzle.weighted:
        moves = job._puzzle.separator.join(solution.moves) or "(the start is already a goal)"
        line = f"{heading(job, solution)}: {moves}"
        if is_terminal():
            line = textwrap.fill(line, shutil.get_terminal_size().columns, subsequent_indent="  ")
        print(line, flush=True)
        return
    print(f"{heading(job, solution)}:")
    width, spent = max(map(len, solution.moves), default=0), 0
    for move in solution._path:
        spent += move.cost
        print(
            f"  {move.name:<{width}}  {job._in_units(move.cost):>3}  (total {job._in_units(spent)})"
        )
    print(flush=True)


def print_status(job: Job) -> None:
    print(f"Job {job.id}, {job.name}: {outcome(job)}")
    levels = job.levels
    last = f", the last at cost {levels[-1].cost} with {levels[-1].states:,}" if levels else ""
    limits = [
        job.max_states and counted(job.max_states, "state"),
        job.memory_limit and size_in_words(job.memory_limit),
        job.time_limit and time_in_words(job.time_limit),
    ]
    facts = {
        "status": job.status,
        "search": ", ".join(filter(None, [job.mode, job.kind, job.metric and f"by {job.metric}"])),
        "engine": f"{job.engine}{', in the service' * job.service}, seen states as {job.seen}",
        "strategy": strategy_of(job),
        "answer": job.answered_from and f"that of job {job.answered_from}",
        "tags": " ".join(job.tags),
        "priority": job.priority,
        "limits": ", ".join(str(limit) for limit in limits if limit),
        "states": f"{job.states:,} in {counted(len(levels), 'level')}{last}",
        "now": job.progress
        and f"{activity(job.progress).rstrip('.')}, {job.progress.rate:,.0f} states/s",
        "using": job.progress and resources(job.progress),
        "created": _when(job),
        "time": f"{job.seconds:,.1f} s",
    }
    for label, fact in facts.items():
        if fact:
            print(f"  {label:<8} {fact}")
    if job.status != "done" and (advice := next_step(job)):
        print(advice)


def print_workers(workers: Sequence[Worker]) -> None:
    if not workers:
        print("No worker is alive. Start the service with 'plywave up', or set PLYWAVE_REDIS_URL.")
        return
    print_table(
        ["WORKER", "VERSION", "TASKS", "STATES/S", "BUSY", "MEMORY", "DOING"],
        [
            (
                *(printable(worker.name), printable(worker.version), worker.tasks_done),
                *(round(worker.rate), f"{worker.busy:.0%}", size_in_words(worker.memory)),
                _doing(worker),
            )
            for worker in workers
        ],
    )


def _doing(worker: Worker) -> str:
    if worker.refused:
        return "refused: the scheduler has another version, or other shards or archive"
    return f"job {worker.job}, {printable(worker.task)}" if worker.task else "idle"


def print_jobs(jobs: Sequence[Job]) -> None:
    print_table(
        ["ID", "STATUS", "MODE", "COST", "SOLUTIONS", "STATES", "CREATED", "NAME"],
        [
            (
                *(job.id, job.status, job.mode, job.cost, job.solution_count, job.states),
                *(_when(job), job.name),
            )
            for job in jobs
        ],
    )


def print_table(header: Sequence[str], rows: Sequence[Sequence[Cost | str | None]]) -> None:
    """Text to the left, numbers to the right. The last column may be of any width."""
    columns = []
    for title, *values in zip(header, *rows, strict=True):
        cells = [str(title), *map(_cell, values)]
        align = str.ljust if any(isinstance(value, str) for value in values) else str.rjust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    for line in zip(*columns, strict=True):
        print("  ".join(line).rstrip())


def _cell(value: Cost | str | None) -> str:
    if not isinstance(value, int):
        return "-" if value in (None, "") else str(value)
    digits = str(value)
    return f"{value:,}" if len(digits) <= 18 else f"{digits[0]}.{digits[1:3]}e{len(digits) - 1}"


def _print_levels(job: Job) -> None:
    print()
    print_table(["COST", "STATES"], job.levels)
    print()


def _when(job: Job) -> str:
    return f"{job.created_at.astimezone():%Y-%m-%d %H:%M}"
