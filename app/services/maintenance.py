"""Bring jobs in from files, and free the space that no job needs."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from plywave import settings
from plywave.common.errors import PlywaveError
from plywave.db.listing import Wanted
from plywave.errors import public_errors
from plywave.files import FileName
from plywave.job import Job, fetch
from plywave.native import cache
from plywave.scheduler.run.scratch import tidy

_NEW_SECONDS = 3600  # a plug-in's copy is made just before its job


@dataclass(frozen=True)
class Freed:
    """In bytes."""

    database: int
    files: int
    left: int  # what the database and the data folder's other files still take


def import_job(file: FileName) -> Job:
    """Add what `Job.export` wrote, under a new id."""
    from plywave.services.transfer import bring_in, not_whole

    with public_errors():
        database = settings.database()
        job = fetch(database, bring_in(database, file).id)
        try:
            job._check_graph()
        except PlywaveError as error:
            database.delete_job(job.id)
            raise not_whole(file, error.__cause__ or error) from None
    return job


def gc() -> Freed:
    """No job loses anything: to free more, delete jobs or cancel resting ones first."""
    with public_errors():
        folders = settings.scratch_root(), settings.home() / "plugins"
        files_before, database = sum(map(_size, folders)), settings.database()
        tidy(database, settings.scratch_root())
        if settings.is_home_database():  # else jobs of another database may need the copies
            used = {job.puzzle["version"] for job in database.jobs(Wanted(family=("python",)))}
            for copy in folders[1].glob("*"):
                if copy.name not in used and copy.stat().st_mtime < time.time() - _NEW_SECONDS:
                    shutil.rmtree(copy, ignore_errors=True)
        files, (before, after) = sum(map(_size, folders)), database.compact()
    freed = max(0, files_before - files) + _free_pattern_databases()
    return Freed(max(0, before - after), freed, after + files)


def _free_pattern_databases() -> int:
    """Returns their bytes. A search that needs one again builds it again."""
    freed = 0
    for path in cache.pattern_databases():
        with suppress(OSError):
            size = path.stat().st_size
            path.unlink()
            freed += size
    return freed


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        try:
            total += path.stat().st_size * path.is_file()
        except FileNotFoundError:  # a running job has just freed it
            continue
    return total
