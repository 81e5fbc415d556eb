"""Jobs and their progress, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from plywave.common.costs import Cost
from plywave.common.progress import Progress
from plywave.common.units import size_in_words, time_in_words
from plywave.common.wording import counted, printable

if TYPE_CHECKING:
    from plywave.job import Job
    from plywave.queries.solutions import Solution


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
        if job.states == 1 and job.budget is None:
            return "no solution; no move is possible from the start"
        return f"no solution{within}"
    if job.mode == "all":
        return f"{solutions_of(job)}{within}, the best in {counted(job.cost, unit)}"
    goals = counted(job.goal_positions, "goal position")
    return f"{counted(job.cost, unit)}, {goals}, {solutions_of(job)}"


def next_step(job: Job) -> str:
    if job.status in ("queued", "running"):
        return f"'plywave watch {job.id}' follows it."
    if job.status in ("paused", "stopped"):
        higher = " with a higher limit" if job.status == "stopped" else ""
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
        words.append(f"{progress.states / progress.total:.1%} of {cell(progress.total)} states")
    if progress.seconds_left is not None:
        left = time_in_words(max(1, round(progress.seconds_left)))
        words.append("centuries left" if progress.seconds_left > 10**10 else f"about {left} left")
    return ", ".join(words)


def heading(job: Job, solution: Solution) -> str:
    return f"rank {solution.rank}, {counted(solution.cost, job._puzzle.unit)}"


def strategy_of(job: Job) -> str:
    text = job.strategy
    if job.symmetries > 1:
        text += f", storing one position for up to {job.symmetries} symmetric ones"
    return f"{text} ({job.reason})" if job.reason else text


def metric_note(job: Job) -> str:
    metrics = job._puzzle.metrics
    others = " or ".join(f"--metric {name}" for name in metrics if name != job.metric)
    return f"One {job._puzzle.unit} is {metrics[str(job.metric)]}; {others} counts differently."


def cell(value: Cost | str | None) -> str:
    if not isinstance(value, int):
        return "-" if value in (None, "") else str(value)
    digits = str(value)
    return f"{value:,}" if len(digits) <= 18 else f"{digits[0]}.{digits[1:3]}e{len(digits) - 1}"
