"""Measure a running census or pack, which has tasks where a search has levels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from plywave.common.job_record import JobRecord
from plywave.common.progress import Progress
from plywave.common.wording import counted
from plywave.puzzles.families import census_for
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.plan.checkpoint import Checkpoint, Level
from plywave.scheduler.plan.instructions import Dispatch
from plywave.scheduler.run.meter import Meter


class BoardMeter(Meter):
    def __init__(self, job: JobRecord) -> None:
        super().__init__(job.spec, job.states)
        self._job_id = job.id

    def start(self, checkpoint: Checkpoint, puzzle: Puzzle[Any], seconds: float) -> None:
        """Until the attempt has its own pace, the rate is the job's mean."""
        census = census_for(self._spec.wish) if self._spec.mode == "census" else None
        total = census.positions if census else None
        self._checkpoint, self._baseline = checkpoint, None
        rate = checkpoint.states / seconds if seconds else 0.0
        self._progress = Progress("surveying", rate=rate, total=total, job=self._job_id)
        self._read_the_checkpoint()

    def begin_round(self, dispatch: Dispatch, done: int) -> None:
        self._read_the_checkpoint()

    def count_tasks(self, done: int, visited: int) -> None:
        """Only committed tasks count."""

    def add_levels(self, levels: Sequence[Level]) -> list[Progress]:
        # The pace is taken from the first commit on, since compiling may come before that.
        since, before = self._baseline = self._baseline or (self._elapsed, self._checkpoint.states)
        if self._elapsed > since + 1:
            self.update(rate=(self._checkpoint.states - before) / (self._elapsed - since))
        self._read_the_checkpoint()
        return [self._progress]

    def _read_the_checkpoint(self) -> None:
        now, states, tally = self._progress, self._checkpoint.states, self._checkpoint.boards
        assert tally
        assert self._spec.wish
        boards, stage = sum(tally.stored.values()), None
        if wanted := self._spec.wish.count:
            stage = f"{boards:,} of {counted(wanted, 'board')}"
        if highest := max([tally.highest_cost, *tally.hardest]):
            stage = "; ".join(filter(None, [stage, f"the highest cost so far is {highest}"]))
        self._progress = replace(
            now,
            states=states,
            boards=boards,
            stage=stage,
            chunks=tally.tasks,
            chunks_done=min(tally.tasks, tally.tasks_done),
            seconds_left=(now.total - states) / now.rate if now.total and now.rate else None,
        )
