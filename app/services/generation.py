"""Make a pack of new boards."""

import re
import secrets
import tempfile
import warnings
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from plywave.common import machine
from plywave.common.checks import MAX_NUMBER, check_choice, check_whole
from plywave.common.errors import InputError, PlywaveError
from plywave.common.job_spec import JobSpec
from plywave.common.units import time_in_words
from plywave.common.wording import counted, quote
from plywave.jobs.submission import for_puzzle
from plywave.puzzles.families import DESIGNERS, designer, from_definition
from plywave.puzzles.model.designs import Designer
from plywave.queries.solutions import Board
from plywave.scheduler.engines.base import Engine, PythonWork
from plywave.scheduler.engines.startup import start_engine
from plywave.scheduler.errors import TaskError
from plywave.scheduler.plan.instructions import Stop
from plywave.scheduler.plan.limits import CAPACITY
from plywave.scheduler.run.designing import DesignRecorder
from plywave.scheduler.run.driver import turns
from plywave.worker.protocol.messages import Wish

MAX_BOARDS, MAX_COST = 100_000, 10_000
DEFAULT_STATES, MAX_STATES = 200_000, 5_000_000


@dataclass
class PackProgress:
    """How a pack is coming on."""

    wanted: int
    found: int = 0
    highest_cost: int = 0  # of any board so far, within the range or below it
    seconds: float = 0.0


def generate(
    board: str,
    count: int = 10,
    *,
    min_cost: int = 1,
    max_cost: int | None = None,
    unique: bool = False,
    minimal: bool = False,
    seed: int | None = None,
    metric: str | None = None,
    max_states: int | None = None,
    time_limit: float | str | None = None,
    engine: str = "auto",
    workers: int | None = None,
) -> Iterator[Board]:
    """New boards of a kind and size, such as "rush:6x6", as they are found.

    Each is the hardest of all that its moves lead to. At a limit they end early, with a warning.
    """
    pack = Pack(**locals())

    def boards() -> Iterator[Board]:
        yield from pack.boards(lambda _: None)
        if pack.shortfall:
            warnings.warn(pack.shortfall, stacklevel=2)

    return boards()


class Pack:
    """The boards that one call of `generate` makes. It takes that function's arguments."""

    def __init__(self, board: str, count: int, **options: Any) -> None:
        kind, self._designer = _designer_of(board, options["metric"])
        self._progress = PackProgress(check_whole("count", count, 1, MAX_BOARDS))
        self.wish = _wish_of(kind, self._designer, options)
        running = {name: options[name] for name in ("time_limit", "engine", "workers")}
        self._example = self._designer.first(Random(0))
        self._spec = for_puzzle(JobSpec.checked("explore", running), self._example)
        self.shortfall: str | None = None  # why there are fewer boards than were wanted

    def boards(self, on_progress: Callable[[PackProgress], None]) -> Generator[Board, None, None]:
        name = "celery" if self._spec.engine == "celery" else "local"
        workers = self._spec.workers or machine.default_workers()
        in_processes = PythonWork(setup=lambda: None)  # small searches are mostly Python
        with (
            tempfile.TemporaryDirectory(prefix="plywave-") as folder,
            start_engine(name, Path(folder), workers, in_processes) as engine,
        ):
            try:
                yield from self._new_boards(engine, on_progress)
            except TaskError as error:
                raise PlywaveError(str(error)) from None

    def _new_boards(
        self, engine: Engine, on_progress: Callable[[PackProgress], None]
    ) -> Iterator[Board]:
        progress = self._progress
        recorder = DesignRecorder(self._spec, self.wish, progress.wanted, engine)
        for _ in turns(engine, recorder):
            progress.seconds = recorder.clock.seconds
            progress.highest_cost = recorder.found.highest_cost
            for new in recorder.found.boards[progress.found :]:
                progress.found += 1
                puzzle = from_definition(new.definition)
                yield Board(puzzle, puzzle.start, new.cost)
            on_progress(progress)
        match recorder.ending:
            case Stop(limit, reason) if limit == CAPACITY:
                advice = "; wish for less, or give a --time-limit to search longer"
                self._fall_short(f"and {reason}", advice)
            case Stop():
                time_limit = time_in_words(self._spec.time_limit or 0)
                self._fall_short(f"within the time limit of {time_limit}")

    def _fall_short(self, when: str, advice: str = "") -> None:
        progress = self._progress
        self.shortfall = f"found {progress.found:,} of {counted(progress.wanted, 'board')} {when}"
        if 0 < progress.highest_cost < self.wish.min_cost:
            self.shortfall += (
                f"; the hardest met takes {counted(progress.highest_cost, self._example.unit)}"
            )
        self.shortfall += advice


def _designer_of(board: object, metric: str | None) -> tuple[str, Designer]:
    match = re.fullmatch(
        r"\s*([a-z]+)\s*:\s*([0-9]{1,4})\s*[x\u00d7]\s*([0-9]{1,4})\s*", str(board).lower()
    )
    if not match or match[1] not in DESIGNERS:
        raise InputError(
            f"cannot generate {quote(board)}; give a kind with a width and a height: "
            "rush:6x6 or blocks:4x5"
        )
    chosen, width, height = designer(match[1]), int(match[2]), int(match[3])
    if width not in chosen.sides or height not in chosen.sides:
        raise InputError(
            f"{match[1]} boards can be {chosen.sides[0]} to {chosen.sides[-1]} wide and high"
        )
    metric = check_choice("metric", metric or chosen.metrics[0], chosen.metrics)
    return match[1], chosen(width, height, metric)


def _wish_of(kind: str, designer: Designer, options: dict[str, Any]) -> Wish:
    def whole(name: str, least: int, most: int) -> int | None:
        given = options[name]
        return None if given is None else check_whole(name.replace("_", "-"), given, least, most)

    min_cost, seed = whole("min_cost", 0, MAX_COST) or 1, whole("seed", -MAX_NUMBER, MAX_NUMBER)
    return Wish(
        *(kind, designer.width, designer.height, designer.metric),
        min_cost=min_cost,
        max_cost=whole("max_cost", min_cost, MAX_COST),
        unique=bool(options["unique"]),
        minimal=bool(options["minimal"]),
        max_states=whole("max_states", 1, MAX_STATES) or DEFAULT_STATES,
        seed=secrets.randbelow(10**6) if seed is None else seed,
    )
