"""How many states a puzzle's start leads to, where a formula or its group tells."""

import json
import subprocess
import sys
import time
from contextlib import closing, suppress
from typing import Any

from plywave.native import cache
from plywave.puzzles.model.groups import HasGroup
from plywave.puzzles.model.puzzle import Puzzle

_BRIEF_SECONDS, _MOST_SECONDS = 2, 60
_FEW_POINTS = 9  # a group on so few points is searched sooner than it is counted


class StateCount:
    """The number of states that a puzzle's start leads to: `total`, which is None until known.

    A group's count can take very long, so it is worked out in a process that can be ended. It is
    then cached on disk.
    """

    def __init__(self, puzzle: Puzzle[Any]) -> None:
        self.total = puzzle.reachable
        self._group = puzzle if isinstance(puzzle, HasGroup) else None
        self._process: subprocess.Popen[bytes] | None = None
        self._name, self._deadline = "", 0.0
        if self._group:
            self._name = puzzle.fingerprint() + cache.STATE_COUNT
            self._take(cache.read(self._name))

    def work_out(self, wait: float = 0) -> int | None:
        """Start counting unless that was done, and return the total if `wait` seconds tell it."""
        if self._group and self.total is None:
            with suppress(OSError):  # a count is never worth a failure
                self._start(self._group)
        self._group = None
        if process := self._process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(wait)
            if process.returncode == 0 and process.stdout:
                cache.write(self._name, self._take(process.stdout.read()))
            if process.returncode is not None or time.monotonic() > self._deadline:
                self.close()
        return self.total

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def _start(self, group: HasGroup) -> None:
        program = [sys.executable, "-P", "-m", "plywave.puzzles.model.orbit_size"]
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        self._process = subprocess.Popen(program, stdin=pipe, stdout=pipe, stderr=nowhere)
        self._deadline = time.monotonic() + _MOST_SECONDS
        assert self._process.stdin
        self._process.stdin.write(json.dumps(group.action()).encode() + b"\n")
        self._process.stdin.flush()

    def _take(self, digits: bytes | None) -> bytes:
        self.total = int(digits, 16) if digits else self.total
        return digits or b""


def count_ahead(puzzle: Puzzle[Any]) -> None:
    """Cache a group's count if that is quick, so that a job can show its total from the start."""
    if isinstance(puzzle, HasGroup) and len(puzzle.action().colours) > _FEW_POINTS:
        with closing(StateCount(puzzle)) as count:
            count.work_out(_BRIEF_SECONDS)
