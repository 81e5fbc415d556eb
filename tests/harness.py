"""Ways to run a job in a test, and to hold it against the reference."""

import json
import shutil
import subprocess
import sys
import time
import uuid
from itertools import accumulate
from pathlib import Path

import msgspec
import pytest

from plywave import settings
from plywave.db.models import JobRow
from plywave.job import Job
from plywave.puzzles import sources
from plywave.scheduler.runner import Runner
from plywave.worker.context import Contexts
from plywave.worker.messages import Event, Task
from plywave.worker.tasks import perform

import reference

PLYWAVE = shutil.which("plywave", path=Path(sys.executable).parent)


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not on PATH")


def command(*arguments, **options):
    """Run the installed command in a new process."""
    return subprocess.run(
        [PLYWAVE, *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )


def command_json(*arguments):
    result = command(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value


class InlineEngine:
    """Runs tasks on the scheduler's own thread, after a trip through JSON.

    Given a random generator it is unruly: it runs tasks out of order, twice and long after they
    are done, and loses messages in both directions.
    """

    name = "inline"

    def __init__(self, store_of, has_seen_set, random=None, before_task=None):
        self.store, self.has_seen_set = store_of, has_seen_set
        self.workers = 3
        self.lease_seconds = 0.0 if random else 60.0
        self.history = []
        self._random, self._before_task = random, before_task
        self._contexts = Contexts(store_of)
        self._queue = []

    def send(self, task):
        self._queue.append(msgspec.json.decode(msgspec.json.encode(task), type=Task))

    def receive(self, timeout):
        tasks, self._queue, random = self._queue, [], self._random
        if random:
            tasks = [task for task in tasks for _ in range(random.choice([0, 1, 1, 1, 2]))]
            if self.history:
                tasks += random.choices(self.history[-random.choice([5, 500]) :], k=1)
            random.shuffle(tasks)
        events = []
        for task in tasks:
            self.history.append(task)
            if self._before_task:
                self._before_task(task)
            perform(task, self._contexts, events.append)
        heard = [event for event in events if not random or random.random() > 0.1]
        return [msgspec.json.decode(msgspec.json.encode(event), type=Event) for event in heard]


def run_job(source, engine, mode="solve", budget=None, seen="auto", tuning=None, **row):
    puzzle, database = sources.load(source), settings.database()
    job = JobRow(
        token=uuid.uuid4().hex,
        name=puzzle.name,
        kind=puzzle.kind,
        puzzle=puzzle.definition(),
        mode=mode,
        budget=budget,
        seen=seen,
        **row,
    )
    Runner(job, puzzle, engine, database, tuning=tuning).run()
    return Job(database.job(job.id), database)


def assert_matches_reference(job, model, expected=None):
    expected = expected or reference.search(model, job.mode, job.budget)
    assert (job.status, job.message) == ("done", None)
    assert dict(job.levels) == expected.levels
    assert job.states == sum(expected.levels.values())
    if job.mode == "explore":
        assert (job.solved, job.cost, job.solution_count) == (None, None, None)
        return
    total = sum(expected.counts.values())
    assert job.solved is bool(total)
    assert job.cost == min(expected.counts, default=None)
    assert job.solution_count == total
    assert job.goal_positions == expected.goal_positions

    costs = sorted(expected.counts)
    ends = list(accumulate(expected.counts[cost] for cost in costs))
    listed = list(job.solutions(limit=40))
    assert [solution.rank for solution in listed] == list(range(min(total, 40)))
    edges = {rank for end in ends[:3] + ends[-1:] for rank in (end // 2, end - 1, end)}
    picked = {rank: job.solution(rank) for rank in edges if rank < total}
    assert all(picked.get(solution.rank, solution) == solution for solution in listed)
    solutions = picked | {solution.rank: solution for solution in listed}
    walks = set()
    for rank, solution in solutions.items():
        cost, walk = reference.replay(model, solution.moves)
        assert cost == solution.cost == costs[sum(end <= rank for end in ends)]
        walks.add(walk)
    assert len(walks) == len(solutions)
