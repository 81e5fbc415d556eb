"""How large a puzzle is, and what exploring it here would take."""

import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from contextvars import copy_context
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from plywave.common import machine
from plywave.common.errors import PlywaveError
from plywave.common.settings import read_settings
from plywave.common.units import to_digits
from plywave.home import plugin_copies
from plywave.home.folder import create_home
from plywave.jobs.submission import Source, check_all_options, submission_of
from plywave.puzzles.model import sampling
from plywave.puzzles.model.state_count import StateCount
from plywave.scheduler.engines.startup import start_engine
from plywave.scheduler.errors import TaskError
from plywave.scheduler.run.driver import drive
from plywave.scheduler.run.meter import LARGEST_ESTIMATE
from plywave.scheduler.run.probe import Probe

_SAMPLE_SECONDS = 0.4  # for each look at a plug-in before it is searched
_PROBE_SECONDS = 2.0
_COUNT_SECONDS = 3.5
_START_SECONDS, _PROCESS_BYTES, _TASK_BYTES = 0.5, 130 * 10**6, 80 * 10**6
# The first levels in partitions are nearly empty, and say nothing about the full ones. These are
# typical of the benchmarks' puzzles: a core's time for a state, and the peak of the stored bytes.
_PARTITIONS_SECONDS, _PARTITIONS_BYTES = 12e-9, 0.4
_SHARE_TO_JUDGE_BY = 0.03


@dataclass(frozen=True)
class Estimate:
    name: str
    states: int
    exact: bool  # else `states` is only a lower bound, and the rest is None
    seconds: float | None = None
    memory: int | None = None  # bytes, of the processes and the stored states
    fits: bool | None = None  # within the default limit on memory

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"states": to_digits(self.states)}


def estimate(
    puzzle: Source,
    *,
    rules: str | PathLike[str] | None = None,
    format: str | None = None,
    entry: int | None = None,
    second: str | None = None,
    metric: str | None = None,
    goal: str | None = None,
    scramble: str | None = None,
    moves: str | Sequence[str] | None = None,
    workers: int | None = None,
) -> Estimate:
    """Say within a few seconds what `explore` would find and take here. No job is stored."""
    options = {"format": format, "entry": entry, "second": second, "metric": metric, "goal": goal}
    more = {"rules": rules, "scramble": scramble, "moves": moves, "workers": workers}
    checked = check_all_options("explore", options | more)
    hurried = copy_context()
    hurried.run(sampling.most_seconds.set, _SAMPLE_SECONDS)
    spec, loaded = hurried.run(submission_of, puzzle, *checked)
    create_home(settings := read_settings())
    workers = spec.workers or machine.default_workers()
    with closing(StateCount(loaded)) as count:
        began = time.monotonic()
        count.work_out()
        with (
            tempfile.TemporaryDirectory(prefix="plywave-") as folder,
            plugin_copies.for_an_engine(spec.puzzle.definition) as plugin,
            start_engine("local", Path(folder), workers, plugin) as engine,
        ):
            try:
                drive(engine, probe := Probe(spec, loaded, engine, _PROBE_SECONDS))
            except TaskError as error:
                raise PlywaveError(str(error)) from None
        found, seconds_left = probe.samples[-1].states, began + _COUNT_SECONDS - time.monotonic()
        total = found if probe.is_done else count.work_out(seconds_left)
    if total is None:
        return Estimate(loaded.name, found, exact=False)
    if total > LARGEST_ESTIMATE:
        return Estimate(loaded.name, total, exact=True, fits=False)
    seconds, stored = _projected(probe, total, min(workers, machine.cores()))
    memory = _PROCESS_BYTES + stored + workers * min(stored, _TASK_BYTES)
    fits = stored <= machine.room_for_states(settings.home_folder)
    return Estimate(
        loaded.name, total, True, float(f"{_START_SECONDS + seconds:.2g}"), memory, fits
    )


def _projected(probe: Probe, total: int, cores: int) -> tuple[float, int]:
    """The seconds of the whole search, and the most bytes that its states take."""
    last = probe.samples[-1]
    if probe.is_done:
        return last.seconds, last.peak_bytes
    halfway = [one for one in probe.samples if 2 * one.expanded <= last.expanded][-1]
    pace = (last.seconds - halfway.seconds) / max(1, last.expanded - halfway.expanded)
    if not probe.has_partitions:
        return last.seconds + pace * (total - last.expanded), last.peak_bytes * total // last.states
    if last.states < _SHARE_TO_JUDGE_BY * total:
        pace = _PARTITIONS_SECONDS / cores
    else:  # a level takes little longer for being fuller, so the new states set the pace
        pace = (last.seconds - halfway.seconds) / max(1, last.states - halfway.states)
    stored = max(last.peak_bytes, round(_PARTITIONS_BYTES * total))
    return last.seconds + pace * (total - last.states), stored
