"""Ways to run a job in a test, and to hold it against the reference."""

import json
import subprocess
from dataclasses import replace
from itertools import accumulate

import fakeredis
import msgspec
import psutil
from sqlalchemy import text

import plywave
from plywave.client.connection import connect_to_database
from plywave.common.job_record import JobRecord
from plywave.db.jobs import Jobs, NewJob
from plywave.jobs.submission import check_all_options, submission_of
from plywave.scheduler.engines.base import Capacity
from plywave.scheduler.run import embedded
from plywave.worker.cluster.keys import Keys
from plywave.worker.cluster.servers import Stores
from plywave.worker.protocol.events import Event
from plywave.worker.protocol.messages import Task
from plywave.worker.tasks.context import Contexts
from plywave.worker.tasks.execution import perform

from support import reference
from support.executable import PLYWAVE


def command(*arguments, **options):
    """Run the installed command in a new process."""
    return subprocess.run(
        [PLYWAVE, *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )


def command_json(*arguments, **options):
    result = command(*arguments, "--json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def sizes(job):
    return [level.states for level in job.levels]


def database():
    return connect_to_database().database


def requeue(job_id, **limits):
    """Queue a paused or stopped job again, without running it."""
    assert Jobs(database()).queue_again(job_id, ["paused", "stopped"], limits)


def execute(statement):
    with database().session(writes=True) as session:
        result = session.execute(text(statement))
        return result.all() if result.returns_rows else None


def fake_redis():
    return fakeredis.FakeRedis(server=fakeredis.FakeServer())


class InlineEngine:
    """Runs tasks on the scheduler's own thread and fakeredis, after a trip through JSON.

    Given a random generator it is unruly: it runs tasks out of order, twice and long after they
    are done, and loses messages in both directions.
    """

    uses_redis = True

    def __init__(self, client, random=None, before_task=None, shards=(), archive=None):
        self.stores = Stores([client, *shards], Keys("plywave:"), archive)
        self.store = self.stores.of
        self.room = Capacity(workers=3, job_bytes=2**30)
        self.lease_seconds = 0.0 if random else 60.0
        self.history = []
        self._random, self._before_task = random, before_task
        self._contexts = Contexts(self.store)
        self._queue = []

    def capacity(self):
        return self.room

    def send(self, task, job_id):
        self._queue.append(msgspec.json.decode(msgspec.json.encode(task), type=Task))

    def keep_only(self, tasks):
        pass

    def reconnect(self):
        pass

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


class SlowFirstTasks(InlineEngine):
    """The first task of each level waits until nothing else is left to do."""

    def receive(self, timeout):
        slow = [task for task in self._queue if task.name.split("-")[2:3] == ["0"]]
        if len(slow) == len(self._queue):
            return super().receive(timeout)
        self._queue = [task for task in self._queue if task not in slow]
        try:
            return super().receive(timeout)
        finally:
            self._queue += slow


def add_job(source, mode="solve", budget=None, **options):
    spec, reading = check_all_options(
        mode, {"budget": budget, "engine": "celery", "fresh": True, **options}
    )
    spec = submission_of(source, spec, reading).spec
    spec = replace(spec, budget=None if budget is None else spec.budget)
    [job] = Jobs(database()).add([NewJob(JobRecord.queued(spec, next(database().new_tokens())))])
    return job.id


def finish_job(job_id, engine, tuning=None, on_progress=None):
    embedded.run_job(job_id, engine, database(), on_progress, tuning)
    return plywave.get_job(job_id)


def run_job(source, engine, mode="solve", budget=None, seen="auto", tuning=None, **options):
    return finish_job(add_job(source, mode, budget, seen=seen, **options), engine, tuning)


def assert_matches_reference(job, model, expected=None):
    expected = expected or reference.search(model, job.mode, job.budget)
    if job.status == "done" and job.message:  # it saw that there is no solution without a search
        assert (job.solved, job.solution_count, job.states, expected.counts) == (False, 0, 1, {})
        return
    assert (job.status, job.message) == ("done", None)
    assert dict(job.levels) == expected.levels
    assert job.states == sum(expected.levels.values())
    if job.mode == "explore":
        assert (job.solved, job.cost, job.solution_count) == (None, None, None)
        return
    assert_solutions_match(job, model, expected)


def assert_unmarked_levels_are_whole(job, model):
    """Each level that is not partial has as many positions as a search with no goal finds there."""
    whole = [level for level in job.levels if not level.partial]
    assert whole == job.levels[: len(whole)] != []
    assert dict(whole) == reference.search(model, "explore", whole[-1].cost).levels


def assert_solutions_match(job, model, expected):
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
