"""Bring jobs in from files, and free the space that no job needs."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from plywave import export_file
from plywave.client.connection import connect_to_database
from plywave.common.errors import PlywaveError
from plywave.common.settings import read_settings
from plywave.db.listing import JobFilter
from plywave.files import FileName
from plywave.job import Job
from plywave.native import cache

_NEW_SECONDS = 3600  # a plug-in's copy is made just before its job


@dataclass(frozen=True)
class Freed:
    """What `gc` gave back, in bytes."""

    database: int
    files: int
    left: int  # what the database and the data folder's other files still take


def import_job(file: FileName) -> Job:
    """Add what `Job.export` wrote, under a new id."""
    client = connect_to_database()
    job = client.job(export_file.read(client.database, file).id)
    try:
        job._check_graph()
    except PlywaveError as error:
        client.delete(job.id)
        raise export_file.not_whole(file, error.__cause__ or error) from None
    return job


def gc() -> Freed:
    """Free unused space. No job loses anything: to free more, delete or cancel jobs first."""
    settings = read_settings()
    folders = settings.scratch_folder, settings.plugin_folder
    files_before = sum(map(_size, folders))
    client = connect_to_database()  # which frees the states of ended jobs
    if not settings.database_url:  # else jobs of another database may need the copies
        used = {row.puzzle["version"] for row in client.rows(JobFilter(family=("python",)))}
        for copy in settings.plugin_folder.glob("*"):
            if copy.name not in used and copy.stat().st_mtime < time.time() - _NEW_SECONDS:
                shutil.rmtree(copy, ignore_errors=True)
    files, (before, after) = sum(map(_size, folders)), client.database.compact()
    freed = max(0, files_before - files) + _free_the_cache()
    return Freed(max(0, before - after), freed, after + files)


def _free_the_cache() -> int:
    """Returns the bytes freed. A search that needs a file again makes it again."""
    freed = 0
    for path in cache.made_for_puzzles():
        with suppress(OSError):
            size = path.stat().st_size
            path.unlink()
            freed += size
    return freed


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # a running job has just freed it
            total += path.stat().st_size if path.is_file() else 0
    return total
