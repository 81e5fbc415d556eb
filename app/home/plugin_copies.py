"""The user's own copies of the Python puzzles that they have run. No service reads them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from plywave.common.errors import InputError
from plywave.common.job_spec import JobSpec
from plywave.common.settings import read_settings
from plywave.home.folder import create_home
from plywave.puzzles.families import python_family
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.engines.base import Plugin

_STATES_CHECKED = 200


def admit(puzzle: Puzzle[Any], spec: JobSpec) -> None:
    """Refuse a plug-in that a short check finds fault with, and keep a copy of any other."""
    if puzzle.kind != "python":
        return
    from plywave.puzzles.checking import check
    from plywave.puzzles.python import copies

    assert isinstance(puzzle, python_family())
    if spec.engine == "celery":
        refuse_functions(puzzle.definition())
    if problem := check(puzzle, _STATES_CHECKED, spec.symmetry).problem:
        raise InputError(problem)
    create_home(settings := read_settings())
    puzzle.claim_new_files()
    copies.keep(puzzle.code, puzzle.edition, settings.plugin_folder)


def load_copy(definition: Mapping[str, Any]) -> Path | None:
    """Make a job's code ready for this process, if this user has run it before."""
    if definition["kind"] != "python":
        return None
    from plywave.puzzles.python import copies, loading

    edition = python_family().from_definition(definition).edition
    if copy := copies.kept(edition, read_settings().plugin_folder):
        loading.find(edition, copy)
    return copy


@contextmanager
def for_an_engine(definition: Mapping[str, Any]) -> Iterator[Plugin | None]:
    """It refuses a plug-in whose rules are no longer the job's."""
    if definition["kind"] != "python":
        yield None
        return
    from plywave.puzzles.python import handover

    copy, puzzle = load_copy(definition), python_family().from_definition(definition)
    with handover.searching(puzzle) as code:
        setup = handover.setup_for(code, puzzle.edition, copy)
        yield Plugin(copy, setup, handover.is_tied(code, puzzle.edition))


def refuse_functions(definition: Mapping[str, Any]) -> None:
    """Refuse a puzzle that other processes cannot load."""
    if definition["kind"] == "python" and not python_family().from_definition(definition).file:
        raise InputError(
            "functions cannot go to a service, since no code travels in a job; save them in a .py "
            "file, name that in PLYWAVE_PUZZLE_PATH on each worker, and give the file's name. "
            "To run them here, use solve or explore with engine='local'"
        )
