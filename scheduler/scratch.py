"""A running job's own folder, locked for as long as its process lives."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from plywave.db.database import Database


@contextmanager
def scratch_folder(root: Path, token: str) -> Iterator[Path]:
    """Raises TimeoutError if a living process holds the folder."""
    from filelock import FileLock  # slow to import, and only a running job calls for it

    folder = root / token
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "lock", blocking=False)
    lock.acquire()
    try:
        yield folder
    finally:
        lock.release()
        shutil.rmtree(folder, ignore_errors=True)


def fail_abandoned_jobs(database: Database, root: Path) -> None:
    """End the jobs whose process was killed, and free their states."""
    for job in database.jobs(status="running"):
        if (root / job.token).is_dir():  # otherwise it runs from another home
            with suppress(OSError), scratch_folder(root, job.token):
                database.finish(job.id, {}, status="failed", message="its process was killed")
