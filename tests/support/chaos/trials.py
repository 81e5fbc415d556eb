"""One disturbed run: start a job, let a fault strike at a seeded moment, and judge the end."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from random import Random
from threading import Barrier, BrokenBarrierError
from typing import Any, NamedTuple

import plywave
from plywave.client.connection import connect_to_database
from plywave.db.database import Database
from plywave.db.jobs import Jobs

from support.executable import PLYWAVE, with_ctrl_c
from support.servers import wait_for
from support.service import Service

STUCK_SECONDS = 120
_STEPS = ("committed", "job done")
_TOYS = "".join(f"toy{n} = {n}\n" for n in range(1, 15))


class Work(NamedTuple):
    puzzle: str
    options: dict[str, Any]


def _pancakes(*stack: int) -> str:
    return f'kind = "pancake"\nstack = {list(stack)}'


# A low memory limit makes tasks small, so that each job has some tens of them.
_DEEP = 'kind = "tiles"\nboard = """\n0 5 3 2 1\n9 4 8 7 6\n"""'
_WIDE = _pancakes(2, 4, 6, 8, 10, 1, 3, 5, 7, 9)
WORK = {
    "bitmaps": Work("pancake:11", {"explore": True, "memory": "128M"}),
    "slots": Work("hanoi:4x12", {"strategy": "bfs", "memory": "256M"}),
    "explore, set": Work("pancake:9", {"explore": True, "seen": "set", "memory": "64M"}),
    "wide": Work(_WIDE, {"strategy": "bfs", "memory": "128M"}),
    "deep": Work(_DEEP, {"strategy": "bfs", "memory": "32M"}),
    "solve, set": Work("eight", {"seen": "set", "memory": "16M"}),
    "weighted": Work(f'kind = "bridge"\n[times]\n{_TOYS}', {"memory": "32M"}),
    "all plans": Work("eight", {"all": True, "budget": 43, "memory": "32M"}),
    "distances": Work(_DEEP, {"explore": True, "keep": True, "memory": "32M"}),
    "bidirectional": Work(
        _pancakes(2, 4, 6, 8, 10, 12, 1, 3, 5, 7, 9, 11),
        {"strategy": "bidirectional", "memory": "32M"},
    ),
    "bounded": Work(
        _pancakes(*(n + (1 if n % 2 else -1) for n in range(1, 15)), *range(15, 21)),
        {"strategy": "bounded", "memory": "128M"},
    ),
    "symmetry": Work("hanoi:4x11", {"strategy": "bfs", "symmetry": True, "memory": "32M"}),
    "auto": Work(_DEEP, {"memory": "32M"}),
}


def answer_of(job: plywave.Job) -> dict[str, object]:
    """Walking to the first and last solution checks the stored graph along the way."""
    ranks = [0, job.solution_count - 1] if job.solution_count else []
    return {
        "status": job.status,
        "levels": job.levels,
        "figures": (job.cost, job.goal_positions, job.solution_count, job.states),
        "solutions": [job.solution(rank).moves for rank in ranks],
        "distances": job.keep and (job.stats(), job.hint(), list(map(str, job.hardest()))),
    }


class MissedError(Exception):
    """The job ended before the fault struck, so the run proves nothing."""


@dataclass
class Outcome:
    work: str
    verdict: str  # "exact", or what went wrong
    in_backward_pass: bool
    longest_stall: float  # in seconds, from the fault or its end onwards


class _Trial:
    def __init__(self, random: Random, work: str, expected: dict[str, Any]) -> None:
        self.random, self._name, self._work, self._expected = random, work, WORK[work], expected
        self.job_id = 0
        self.in_backward_pass = False

    def wait_for_the_moment(self) -> None:
        can_count = not self._work.options.get("explore")
        backward = can_count and self.random.random() < 0.4
        states = self._expected["figures"][-1] * self.random.random() ** 2
        database = Database(connect_to_database().database.url, waits_briefly=True)

        def has_come() -> bool:
            row = Jobs(database).get(self.job_id)
            if not row or not row.progress:
                return bool(row and row.finished_at)
            self.in_backward_pass = row.progress.phase == "counting"
            return self.in_backward_pass if backward else bool(row.states > states)

        try:
            wait_for(has_come, STUCK_SECONDS)
        finally:
            database.close()
        time.sleep(self.random.uniform(0, 0.05))
        self.confirm_hit()

    def confirm_hit(self) -> None:
        if plywave.get_job(self.job_id).status == "done":
            raise MissedError

    def verdict(self) -> str:
        try:
            wait_for(lambda: plywave.get_job(self.job_id).finished_at, STUCK_SECONDS)
        except TimeoutError:
            return f"stuck: {plywave.get_job(self.job_id).message}"
        job = plywave.get_job(self.job_id)
        if job.status != "done":
            return f"{job.status}: {job.message}"
        return "exact" if answer_of(job) == self._expected else "wrong"


class ServiceTrial(_Trial):
    """A job of a service whose parts are separate processes."""

    def moment(self) -> None:
        """Submit the job, and wait for the moment that the seed has chosen."""
        self._ready.wait()

    def _submit_and_wait(self) -> None:
        self.job_id = plywave.submit(self._work.puzzle, fresh=True, **self._work.options).id
        self.wait_for_the_moment()

    def meet(self, *faults: Callable[["ServiceTrial"], None]) -> None:
        """Let the faults prepare, and then strike at one and the same moment."""
        self._ready = Barrier(len(faults), self._submit_and_wait)
        with ThreadPoolExecutor(len(faults)) as pool:
            errors = [one.exception() for one in [pool.submit(fault, self) for fault in faults]]
        for error in errors:
            if error and not isinstance(error, BrokenBarrierError):
                raise error

    def struck(self) -> None:
        """The fault is in force, and work must go on in spite of it."""
        self.healed()
        self.confirm_hit()

    def healed(self) -> None:
        """The fault is over."""
        self._free_to_work_since = time.time()

    def run(self, fault: Callable[["ServiceTrial"], None], service: Service) -> Outcome:
        self.service = service
        self.service.make_whole()
        self.service.log_file.write_bytes(b"")
        self._ready = Barrier(1, self._submit_and_wait)
        fault(self)
        verdict = self.verdict()
        with suppress(TimeoutError):
            wait_for(lambda: not self.service.job_keys(), 15)
        if verdict == "exact" and self.service.job_keys():
            verdict = "left keys behind"
        return Outcome(self._name, verdict, self.in_backward_pass, self._longest_stall())

    def _longest_stall(self) -> float:
        """The longest wait for a commit: a busy worker is not yet a job that moves."""
        steps = (e for e in self.service.events(job=self.job_id) if e["event"] in _STEPS)
        times = (datetime.fromisoformat(event["time"]).timestamp() for event in steps)
        since = self._free_to_work_since
        return max(
            (b - a for a, b in pairwise([since, *(t for t in times if t > since)])), default=0
        )


class EmbeddedTrial(_Trial):
    """A command that runs its job by itself."""

    def run(self, fault: Callable[["EmbeddedTrial"], str | None], engine: str) -> Outcome:
        options = dict(self._work.options)
        text, verb = self._work.puzzle, "explore" if options.pop("explore", False) else "solve"
        arguments = [verb, "-" if "\n" in text else text]
        arguments += [f"--{flag}" for flag in ("all", "keep", "symmetry") if options.pop(flag, 0)]
        if engine == "local":
            options.pop("seen", None)
        arguments += [f"--{name}={value}" for name, value in options.items()]
        before = [job.id for job in plywave.list_jobs(limit=1)]
        with self._command(
            *arguments, "--fresh", f"--engine={engine}", "--workers=2"
        ) as self.process:
            try:
                assert self.process.stdin
                self.process.stdin.write(text)
                self.process.stdin.close()
                self.job_id = wait_for(lambda: self._new_job(before))
                self.wait_for_the_moment()
                complaint = fault(self)
                verdict = self.verdict()
            finally:
                self.process.kill()
        return Outcome(self._name, complaint or verdict, self.in_backward_pass, 0)

    def end_and_resume(self, number: signal.Signals) -> str | None:
        os.killpg(self.process.pid, number)
        self.process.wait()
        self.confirm_hit()
        job = plywave.get_job(self.job_id)
        if job.status != "paused":
            return f"{job.status} instead of paused"
        finished = {level.cost for level in job.levels}
        with self._command("resume", str(job.id), "--verbose") as resumed:
            try:
                _, progress = resumed.communicate(timeout=STUCK_SECONDS)
            except subprocess.TimeoutExpired:
                resumed.kill()
                return "stuck"
        again = {int(cost) for cost in re.findall(r"^level (\d+):", progress, re.MULTILINE)}
        has_one_pass = plywave.get_job(job.id).record.passes == job.record.passes
        if "recomputing" in progress or (has_one_pass and again & finished):
            return "redid finished levels"
        return None

    def _new_job(self, before: list[int]) -> int:
        return next((job.id for job in plywave.list_jobs(limit=1) if job.id not in before), 0)

    def _command(self, *arguments: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [PLYWAVE, *arguments, "--json"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=with_ctrl_c,
        )
