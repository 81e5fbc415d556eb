"""Print jobs, solutions and boards. Users' text is printed as it is, never as markup."""

from __future__ import annotations

import json
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len

from plywave.cli.data_output import data_stream
from plywave.cli.wording import (
    heading,
    metric_note,
    next_step,
    outcome,
    remedy,
    strategy_of,
)
from plywave.common.job_spec import LIMITS
from plywave.common.progress_wording import activity, cell, resources, speed
from plywave.common.units import size_in_words
from plywave.common.wording import counted, printable
from plywave.worker.protocol.status import bottleneck

if TYPE_CHECKING:
    from plywave.common.costs import Cost
    from plywave.jobs.job import Job
    from plywave.queries.solutions import Board, Solution
    from plywave.worker.protocol.status import Worker


def is_terminal() -> bool:
    return sys.stdout.isatty()


def print_json(value: object) -> None:
    print(json.dumps(value), file=data_stream(), flush=True)


def print_json_list(values: Iterable[object]) -> None:
    """Like `print_json`, but it holds only one value at a time."""
    (out := data_stream()).write("[")
    for number, value in enumerate(values):
        print(", " if number else "", json.dumps(value), sep="", end="", file=out)
    print("]", file=out, flush=True)


def print_result(job: Job) -> None:
    print(f"{job.name}: {outcome(job)}")
    if job.mode == "explore":
        _print_levels(job)
    elif job.census and job.status == "done":
        print()
        print_board_counts(job)
        print()
    elif job.solved and not job.stored.lack_of_rules:
        print()
        if is_terminal() and not job.stored.puzzle.weighted:
            boards = job.solution().boards
            print_boards([("start", boards[0]), ("end", boards[-1])])
        for solution in job.solutions(limit=None if job.mode == "all" else 1):
            print_solution(job, solution)
        if not job.stored.puzzle.weighted:
            print()
    if job.metric and job.status == "done":
        print(metric_note(job))
    if job.note:
        print(job.note)
    if (job.reason and job.mode != "explore") or job.symmetries > 1 or job.record.spec.symmetry:
        print(f"Strategy: {strategy_of(job)}.")
    saw = f"Job {job.id} saw {counted(job.states, 'position')} in {job.seconds:,.1f} s."
    if job.answered_from:
        saw = (
            f"Job {job.id} has the stored answer of job {job.answered_from}; --fresh searches anew."
        )
    print(f"{saw} {next_step(job)}".rstrip())


def print_solution(job: Job, solution: Solution) -> None:
    if not job.stored.puzzle.weighted:
        moves = job.stored.move_separator.join(solution.moves) or "(the start is already a goal)"
        line = f"{heading(job, solution)}: {moves}"
        if is_terminal():
            line = textwrap.fill(line, shutil.get_terminal_size().columns, subsequent_indent="  ")
        print(line, flush=True)
        return
    print(f"{heading(job, solution)}:")
    width, spent = max(map(cell_len, solution.moves), default=0), 0
    for move in solution.path:
        spent += move.cost
        cost, total = job.stored.in_units(move.cost), job.stored.in_units(spent)
        print(f"  {_padded(move.name, width)}  {cost:>3}  (total {total})")
    print(flush=True)


def print_boards(frames: list[tuple[str, Board]]) -> None:
    """Print boards with their captions: in colour on a terminal, and as plain lines in a pipe."""
    if is_terminal():
        from plywave.cli import terminal

        terminal.print_boards(frames)
    else:
        for caption, board in frames:
            print(caption, board, "", sep="\n")


def replay_captions(job: Job, solution: Solution) -> Iterator[str]:
    puzzle, spent = job.stored.puzzle, 0
    yield "start"
    for number, move in enumerate(solution.path, 1):
        spent += move.cost
        cost, total = job.stored.in_units(move.cost), job.stored.in_units(spent)
        time = f"  {counted(cost, puzzle.unit)} (total {total})" if puzzle.weighted else ""
        yield f"{number}. {move.name}{time}"


def print_status(job: Job) -> None:
    print(f"Job {job.id}, {job.name}: {outcome(job)}")
    levels = job.levels
    last = f", the last at cost {levels[-1].cost} with {levels[-1].states:,}" if levels else ""
    if first_partial := next((level for level in levels if level.partial), None):
        last += f"; partial from cost {first_partial.cost}"
    given = job.options
    limits = [in_words(given[name]) for name, in_words in LIMITS.items() if given[name]]
    engine = f"{job.engine}, in the service" if job.service else job.engine
    facts = {
        "status": job.status,
        "search": ", ".join(filter(None, [job.mode, job.kind, job.metric and f"by {job.metric}"])),
        "engine": f"{engine}, seen states as {job.seen}" if job.boards is None else engine,
        "strategy": job.boards is None and strategy_of(job),
        "answer": job.answered_from and f"that of job {job.answered_from}",
        "tags": " ".join(job.tags),
        "priority": job.priority,
        "limits": ", ".join(limits),
        "states": f"{job.states:,}"
        + (f" in {counted(len(levels), 'level')}{last}" if job.boards is None else ""),
        "boards": job.boards and f"{job.boards:,} stored",
        "now": job.progress and activity(job.progress).rstrip(".") + speed(job.progress),
        "using": job.progress and resources(job.progress),
        "waits": job.progress
        and job.progress.waiting_for
        and f"for {remedy(job.progress.waiting_for)}",
        "created": _when(job),
        "time": f"{job.seconds:,.1f} s",
    }
    for label, fact in facts.items():
        if fact:
            print(f"  {label:<8} {fact}")
    if lack := job.stored.lack_of_rules:
        print(printable(lack))
    if job.status != "done" and (advice := next_step(job)):
        print(advice)


def print_workers(workers: Sequence[Worker]) -> None:
    if not workers:
        print("No worker is alive. Start the service with 'plywave up', or set PLYWAVE_REDIS_URL.")
        return
    print_table(
        ["WORKER", "VERSION", "TASKS", "STATES/S", "BUSY", "MEMORY", "REDIS", "ARCHIVE", "DOING"],
        [
            (
                *(printable(worker.name), printable(worker.version), worker.tasks_done),
                *(round(worker.rate), f"{worker.busy:.0%}", size_in_words(worker.memory)),
                *(f"{worker.on_redis:.0%}", f"{worker.on_archive:.0%}", _doing(worker)),
            )
            for worker in workers
        ],
    )
    if any(worker.task for worker in workers):
        print(f"\nJobs wait most for {remedy(bottleneck(workers))}.")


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
    """Print aligned columns, with text to the left and numbers to the right."""
    columns = []
    for title, *values in zip(header, *rows, strict=True):
        cells = [str(title), *map(cell, values)]
        is_text = any(isinstance(value, str) for value in values)
        width = max(map(cell_len, cells))
        columns.append([_padded(text, width, to_the_right=not is_text) for text in cells])
    for line in zip(*columns, strict=True):
        print("  ".join(line).rstrip())


def _padded(text: str, width: int, to_the_right: bool = False) -> str:
    """The text with spaces up to `width` columns of a terminal, where 華 takes two."""
    spaces = " " * (width - cell_len(text))
    return spaces + text if to_the_right else text + spaces


def print_board_counts(job: Job) -> None:
    """For each cost, the components whose farthest positions have it, and their stored boards."""
    if job.census:
        print_table(["COST", "COMPONENTS", "STORED"], job.stored.board_counts)
    else:
        print_table(["COST", "BOARDS"], [(one.cost, one.boards) for one in job.stored.board_counts])


def _print_levels(job: Job) -> None:
    print()
    print_table(["COST", "STATES"], job.levels)
    print()


def _when(job: Job) -> str:
    return f"{job.created_at.astimezone():%Y-%m-%d %H:%M}"
