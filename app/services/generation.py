"""Make a pack of new boards."""

import os
import re
import secrets
import tempfile
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from plywave.common import machine
from plywave.common.checks import MAX_NUMBER, check_choice, check_whole
from plywave.common.errors import InputError, PlywaveError
from plywave.common.job_spec import JobSpec
from plywave.common.phrases import Phrase, option_named
from plywave.common.units import time_in_words
from plywave.common.wording import counted, quote
from plywave.home import plugin_copies
from plywave.jobs.submission import Source, check_all_options, for_puzzle, load
from plywave.puzzles.families import DESIGNERS, designer, from_definition
from plywave.puzzles.model.levels import is_a_level
from plywave.puzzles.model.marked_boards import check_marks
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.variations import LikeDesigner
from plywave.queries.solutions import Board
from plywave.scheduler.engines.base import Engine, PythonWork
from plywave.scheduler.engines.startup import start_engine
from plywave.scheduler.errors import TaskError
from plywave.scheduler.plan.instructions import Stop
from plywave.scheduler.plan.limits import CAPACITY
from plywave.scheduler.run.designing import DesignRecorder
from plywave.scheduler.run.driver import turns
from plywave.worker.protocol.events import NewBoard
from plywave.worker.protocol.messages import BoardSize, Wish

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
    board: str | None = None,
    count: int = 10,
    *,
    like: Source | None = None,
    rules: str | os.PathLike[str] | None = None,
    entry: int | None = None,
    pieces: str | None = None,
    floor: str | None = None,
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
    """New boards of a kind and size, such as "rush:6x6", or `like` a level, as they are found.

    One of a kind is the hardest of all that its moves lead to. One like a level has the same marks
    in other places. At a limit they end early, with a warning.
    """
    pack = Pack(**locals())

    def boards() -> Iterator[Board]:
        yield from pack.boards(lambda _: None)
        if pack.shortfall:
            warnings.warn(pack.shortfall, stacklevel=2)

    return boards()


class Pack:
    """The boards that one call of `generate` makes. It takes that function's arguments."""

    def __init__(self, board: str | None, count: int, **options: Any) -> None:
        _check_source(board, options)
        size = None if board is None else _size_of(board, options["metric"])
        self._progress = PackProgress(check_whole("count", count, 1, MAX_BOARDS))
        self.wish = _wish_of(size, options)
        running = {name: options[name] for name in ("time_limit", "engine", "workers")}
        spec = JobSpec.checked("explore", running)
        self._like: LikeDesigner | None = None
        if size:
            maker = designer(size.kind)(size.width, size.height, size.metric)
            self._example = maker.first(Random(0))
        else:
            given = {name: options[name] for name in ("rules", "entry", "metric")}
            self._example = load(options["like"], check_all_options("solve", given)[1])
            self._like = LikeDesigner(self._example, self.wish.pieces, self.wish.floor)
            plugin_copies.admit(self._example, spec)
        self._suffix = _suffix_of(options["like"])
        self._spec = for_puzzle(spec, self._example)
        self.shortfall: str | None = None  # why there are fewer boards than were wanted

    def boards(self, on_progress: Callable[[PackProgress], None]) -> Generator[Board, None, None]:
        name = "celery" if self._spec.engine == "celery" else "local"
        workers = self._spec.workers or machine.default_workers()
        with (
            tempfile.TemporaryDirectory(prefix="plywave-") as folder,
            _in_processes(self._spec.puzzle.definition) as in_processes,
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
                yield self._board_of(new)
            on_progress(progress)
        match recorder.ending:
            case Stop(limit, reason) if limit == CAPACITY:
                advice = "; wish for less, or give a --time-limit to search longer"
                self._fall_short(f"and {reason}", advice)
            case Stop():
                time_limit = time_in_words(self._spec.time_limit or 0)
                self._fall_short(f"within the time limit of {time_limit}")

    def _board_of(self, new: NewBoard) -> Board:
        if self._like and is_a_level(self._example):
            text = new.likeness
            return _NewLevel(self._like.example.read(text), text, self._suffix, new.cost)
        puzzle = from_definition(new.definition)
        return Board(puzzle, puzzle.start, new.cost)

    def _fall_short(self, when: str, advice: str = "") -> None:
        progress = self._progress
        self.shortfall = f"found {progress.found:,} of {counted(progress.wanted, 'board')} {when}"
        if 0 < progress.highest_cost < self.wish.min_cost:
            self.shortfall += (
                f"; the hardest met takes {counted(progress.highest_cost, self._example.unit)}"
            )
        self.shortfall += advice


class _NewLevel(Board):
    """A board whose file is a level for a rules file."""

    def __init__(self, puzzle: Puzzle[Any], text: str, suffix: str, cost: int) -> None:
        super().__init__(puzzle, puzzle.start, cost)
        self._text, self._suffix = text.rstrip("\n") + "\n", suffix

    @property
    def rows(self) -> list[str]:
        return self._text.splitlines()

    @property
    def file_suffix(self) -> str:
        return self._suffix

    def as_file(self, heading: str = "") -> str:
        return self._text


@contextmanager
def _in_processes(definition: dict[str, Any]) -> Iterator[PythonWork]:
    """Small searches are mostly Python, and so many are worth processes, however small each is."""
    with plugin_copies.for_an_engine(definition) as work:
        work = work or PythonWork()
        yield work._replace(setup=work.setup or partial(_load_plugin, definition))


def _load_plugin(definition: dict[str, Any]) -> None:
    plugin_copies.load_copy(definition)


def _suffix_of(like: object) -> str:
    is_a_file = isinstance(like, str | os.PathLike) and os.path.isfile(like)  # noqa: PTH113
    return (Path(str(like)).suffix[1:] if is_a_file else "") or "txt"


def _check_source(board: object, options: dict[str, Any]) -> None:
    like = option_named("like", "LEVEL")
    if (board is None) == (options["like"] is None):
        kind = "give either a kind with a width and a height, such as rush:6x6, or "
        raise InputError(Phrase(kind, like))
    for name in ("rules", "entry", "pieces", "floor"):
        if board is not None and options[name] is not None:
            raise InputError(Phrase(option_named(name), " is only for ", like))


def _size_of(board: object, metric: str | None) -> BoardSize:
    match = re.fullmatch(
        r"\s*([a-z]+)\s*:\s*([0-9]{1,4})\s*[x\u00d7]\s*([0-9]{1,4})\s*", str(board).lower()
    )
    if not match or match[1] not in DESIGNERS:
        raise InputError(
            f"cannot generate {quote(board)}; give a kind with a width and a height: "
            "rush:6x6 or blocks:4x5. For a level, use --like"
        )
    chosen, width, height = designer(match[1]), int(match[2]), int(match[3])
    if width not in chosen.sides or height not in chosen.sides:
        raise InputError(
            f"{match[1]} boards can be {chosen.sides[0]} to {chosen.sides[-1]} wide and high"
        )
    metric = check_choice("metric", metric or chosen.metrics[0], chosen.metrics)
    return BoardSize(match[1], width, height, metric)


def _wish_of(size: BoardSize | None, options: dict[str, Any]) -> Wish:
    def whole(name: str, least: int, most: int) -> int | None:
        given = options[name]
        return None if given is None else check_whole(name.replace("_", "-"), given, least, most)

    min_cost, seed = whole("min_cost", 0, MAX_COST) or 1, whole("seed", -MAX_NUMBER, MAX_NUMBER)
    return Wish(
        size,
        *check_marks(options["pieces"], options["floor"]),
        min_cost=min_cost,
        max_cost=whole("max_cost", min_cost, MAX_COST),
        unique=bool(options["unique"]),
        minimal=bool(options["minimal"]),
        max_states=whole("max_states", 1, MAX_STATES) or DEFAULT_STATES,
        seed=secrets.randbelow(10**6) if seed is None else seed,
    )
