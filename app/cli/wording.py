"""Jobs, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from plywave.common.progress import Bottleneck
from plywave.common.wording import counted, printable

if TYPE_CHECKING:
    from plywave.jobs.job import Job
    from plywave.queries.solutions import Solution


def solutions_of(job: Job) -> str:
    cheapest = "cheapest solution" if job.stored.puzzle.weighted else "shortest solution"
    return counted(job.solution_count, "plan" if job.mode == "all" else cheapest)


def boards_of(job: Job) -> str:
    wanted = job.record.spec.wish and job.record.spec.wish.count
    return (
        f"{job.boards:,} of {counted(wanted, 'board')}" if wanted else counted(job.boards, "board")
    )


def outcome(job: Job) -> str:
    because, is_pack = f": {printable(job.message)}" if job.message else "", job.mode == "generate"
    if job.status != "done":
        found = boards_of(job) if is_pack else counted(job.states, "position")
        return f"{job.status} with {found} found{because}"
    unit = job.stored.puzzle.unit
    if is_pack:
        return boards_of(job) + because
    if census := job.census:
        return (
            f"{counted(job.states, 'position')} in {counted(census.components, 'component')}, "
            f"{census.solvable:,} solvable, the hardest in {counted(job.farthest, unit)}"
        )
    within = "" if job.budget is None else f" within {counted(job.budget, unit)}"
    if job.all_starts:
        hardest = f", the hardest in {counted(job.farthest, unit)}" if job.levels else ""
        return f"{counted(job.states, 'position')} can reach the goal{hardest}"
    if job.mode == "explore":
        farthest = counted(job.levels[-1].cost, unit)
        return f"{counted(job.states, 'position')}{within}, the farthest {farthest} away"
    if not job.solved and job.message:
        return f"no solution: {printable(job.message)}"
    if not job.solved:
        if job.states == 1 and job.budget is None and job.strategy == "bfs":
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
    if job.status == "done" and job.boards:
        hardest, positions = f"'plywave hardest {job.id}'", f"'plywave positions {job.id}'"
        return f"{hardest} and {positions} read its {counted(job.boards, 'board')}."
    if job.keep and job.status == "done":
        return f"'plywave hint {job.id}' and 'plywave hardest {job.id}' use its distances."
    return f"'plywave show {job.id}' replays a solution." if job.solved else ""


def heading(job: Job, solution: Solution) -> str:
    return f"rank {solution.rank}, {counted(solution.cost, job.stored.puzzle.unit)}"


def strategy_of(job: Job) -> str:
    text = job.strategy
    if job.symmetries > 1:
        text += f", storing one position for {symmetric_ones(job)}"
    return f"{text} ({job.reason})" if job.reason else text


def symmetric_ones(job: Job) -> str:
    from plywave.puzzles.model.symmetries import HasCanonicalForm

    if isinstance(job.stored.puzzle, HasCanonicalForm):
        return "all that have its canonical form"
    return f"up to {job.symmetries} symmetric ones"


def metric_note(job: Job) -> str:
    metrics = job.stored.puzzle.metrics
    others = " or ".join(f"--metric {name}" for name in metrics if name != job.metric)
    return (
        f"One {job.stored.puzzle.unit} is {metrics[str(job.metric)]}; {others} counts differently."
    )


def remedy(bottleneck: Bottleneck) -> str:
    return {
        "workers": "the workers; more of them would help",
        "redis": "Redis; shards or a faster network would help",
        "archive": "the archive; a faster one, or more memory in Redis, would help",
        "scheduler": "the scheduler, between levels; more workers would not help",
    }[bottleneck]
