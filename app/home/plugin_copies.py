"""The user's own copies of the plug-ins that they have run. No service reads them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from plywave.common.errors import InputError
from plywave.common.job_spec import JobSpec
from plywave.common.settings import read_settings
from plywave.home.folder import create_home
from plywave.puzzles.families import from_definition, plugin_of
from plywave.puzzles.model.levels import is_a_level
from plywave.puzzles.model.plugins import HasPlugin
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.engines.base import PythonWork

_STATES_CHECKED, _STATES_OF_A_LEVEL = 200, 50
_passed: set[tuple[str, bool]] = set()  # the rules files that were checked, and if with symmetry


def admit(puzzle: Puzzle[Any], spec: JobSpec) -> None:
    """Refuse a plug-in that a short check finds fault with, and keep a copy of any other."""
    if not isinstance(puzzle, HasPlugin):
        return
    from plywave.puzzles.model.checking import check

    if spec.engine == "celery":
        refuse_functions(puzzle.definition())
    # Most faults are in the rules, and to check or compile a level may take longer than its search.
    rules, is_level = (puzzle.copy_name, spec.symmetry), is_a_level(puzzle)
    if not (is_level and rules in _passed):
        with_kernel = not (is_a_level(puzzle) and puzzle.setting("compiled"))
        count = _STATES_OF_A_LEVEL if is_level else _STATES_CHECKED
        if problem := check(puzzle, from_definition, count, spec.symmetry, with_kernel).problem:
            raise InputError(problem)
    if is_level:
        puzzle.draw(puzzle.start)
        _passed.add(rules)
    create_home(settings := read_settings())
    puzzle.keep_copy(settings.plugin_folder)


def load_copy(definition: Mapping[str, Any]) -> Path | None:
    """Make a job's plug-in ready for this process, if this user has run it before."""
    puzzle = plugin_of(definition)
    return puzzle.load_copy(read_settings().plugin_folder) if puzzle else None


@contextmanager
def for_an_engine(definition: Mapping[str, Any]) -> Iterator[PythonWork | None]:
    """Lend a job's plug-in, if it has one, to a command's own engine."""
    if not (puzzle := plugin_of(definition)):
        yield None
        return
    copy = puzzle.load_copy(read_settings().plugin_folder)
    with puzzle.handed_over(copy) as handover:
        yield PythonWork(copy, handover.setup, handover.is_tied)


@contextmanager
def in_processes(definition: Mapping[str, Any]) -> Iterator[PythonWork]:
    """Like `for_an_engine`, for tasks of many small searches. Those are mostly Python."""
    with for_an_engine(definition) as work:
        work = work or PythonWork()
        yield work._replace(setup=work.setup or partial(_set_up, dict(definition)))


def _set_up(definition: Mapping[str, Any]) -> None:
    load_copy(definition)


def refuse_functions(definition: Mapping[str, Any]) -> None:
    """Refuse a plug-in that other processes cannot load."""
    if (puzzle := plugin_of(definition)) and not puzzle.file:
        raise InputError(
            "functions cannot go to a service, since no code travels in a job; save them in a .py "
            "file, name that in PLYWAVE_PUZZLE_PATH on each worker, and give the file's name. "
            "To run them here, use solve or explore with engine='local'"
        )
