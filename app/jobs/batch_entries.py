"""One puzzle among many: what is submitted for it, and what became of it."""

from dataclasses import dataclass, replace
from typing import Any

from plywave.common.checks import MAX_NAME
from plywave.common.job_spec import JobSpec, Reading
from plywave.formats.entries import Entry
from plywave.jobs.job import Job
from plywave.jobs.submission import Submission, for_puzzle, submission_of


@dataclass(frozen=True)
class Result:
    """What became of one puzzle of a batch."""

    source: str  # its file and line
    job: Job | None  # None if it could not be read
    error: str | None = None  # why not

    def to_json(self) -> dict[str, Any]:
        job = self.job.to_json() if self.job else {"id": None, "status": "invalid"}
        return job | {"source": self.source, "error": self.error}


def submission_among(count: int, entry: Entry, spec: JobSpec, reading: Reading) -> Submission:
    """The submission for one of `count` puzzles.

    A name that is given to several puzzles goes before each one's own title.
    """
    if count == 1 or not spec.name:
        return submission_of(entry, spec, reading)
    own, puzzle = submission_of(entry, replace(spec, name=None), reading)
    room = max(MAX_NAME // 2, MAX_NAME - len(puzzle.name) - 2)
    puzzle.name = f"{spec.name[:room]}: {puzzle.name}"[:MAX_NAME].rstrip()
    return Submission(for_puzzle(replace(own, name=puzzle.name), puzzle), puzzle)
