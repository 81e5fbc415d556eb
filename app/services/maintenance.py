"""Bring jobs in from files, and free the space that no job needs."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from plywave.client.connection import connect_to_database, refuse_a_server
from plywave.client.local import LocalClient
from plywave.common.errors import PlywaveError
from plywave.common.settings import Settings, read_settings
from plywave.db.listing import JobFilter
from plywave.home import files
from plywave.home.files import FileName
from plywave.jobs import export_file
from plywave.jobs.job import Job
from plywave.native import cache
from plywave.puzzles.families import PLUGIN_KINDS, plugin_of
from plywave.store.backends import cached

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
        job.check_graph()
    except PlywaveError as error:
        client.delete(job.id)
        raise export_file.not_whole(file, error.__cause__ or error) from None
    return job


def gc() -> Freed:
    """Free unused space. No job loses anything: to free more, delete or cancel jobs first."""
    refuse_a_server(settings := read_settings())
    folders = settings.scratch_folder, settings.plugin_folder, settings.service_folder
    files_before = sum(map(_size, folders))
    freed = _free_the_caches(settings)  # first, since on a full disk the database needs the room
    client = connect_to_database()  # which frees the states of ended jobs
    if not settings.serves_other_databases:
        _free_plugin_copies(client)
    client.shrink_redis_log()
    files.forget_removed()
    with client.database.using_the_reserve():
        before, after = client.database.compact()
    files_after = sum(map(_size, folders))
    freed += max(0, files_before - files_after)
    return Freed(max(0, before - after), freed, after + files_after)


def _free_the_caches(settings: Settings) -> int:
    """Delete the workers' copies of blobs and the files made for puzzles, and return their bytes.

    A search that needs a file again makes or fetches it again.
    """
    root = settings.worker_cache_folder
    freed = sum(map(_size, cached.service_folders(root)))
    cached.free(root)
    freed = max(0, freed - sum(map(_size, cached.service_folders(root))))
    for path in cache.made_for_puzzles():
        with suppress(OSError):
            size = path.stat().st_size
            path.unlink()
            freed += size
    return freed


def _free_plugin_copies(client: LocalClient) -> None:
    jobs = client.jobs.matching(JobFilter(family=PLUGIN_KINDS))
    puzzles = (plugin_of(job.spec.puzzle.definition) for job in jobs)
    used = {puzzle.copy_name for puzzle in puzzles if puzzle}
    # The home may be a folder that had a plugins/ of its own.
    for copy in client.settings.plugin_folder.glob("[0-9a-f]" * 16 + "*"):
        if copy.name not in used and copy.stat().st_mtime < time.time() - _NEW_SECONDS:
            shutil.rmtree(copy, ignore_errors=True)


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # a running job has just freed it
            total += path.stat().st_size if path.is_file() else 0
    return total
