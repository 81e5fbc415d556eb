"""The folder of a job that a command runs by itself. It is locked while that command lives."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from plywave.common.status import ACTIVE, RESTING
from plywave.db.database import Database
from plywave.db.errors import DatabaseError
from plywave.db.jobs import Jobs
from plywave.scheduler.errors import InUseError


@contextmanager
def scratch_folder(database: Database, root: Path, token: str, wait: float = 0) -> Iterator[Path]:
    """Lock a job's folder. Afterwards it stays only if the job may still go on."""
    from filelock import FileLock, Timeout  # slow to import, and seldom called for

    folder, lock_file = root / token, root / f"{token}.lock"
    root.mkdir(mode=0o700, exist_ok=True)
    try:
        lock = FileLock(lock_file).acquire(timeout=wait)
    except Timeout:
        raise InUseError from None
    with lock:
        try:
            folder.mkdir(exist_ok=True)
            yield folder
        finally:
            with suppress(DatabaseError):
                _, status = Jobs(database).statuses([token]).get(token, (0, "deleted"))
                if status not in ACTIVE + RESTING:
                    shutil.rmtree(folder, ignore_errors=True)
                    with suppress(OSError):
                        lock_file.unlink()


def free_states(database: Database, root: Path, token: str) -> None:
    """Free a job's states, unless a command is running it. If it went on, it would start over."""
    if (root / token).is_dir():
        with suppress(InUseError, OSError), scratch_folder(database, root, token) as folder:
            shutil.rmtree(folder, ignore_errors=True)


def pause_abandoned_jobs(database: Database, root: Path) -> None:
    """Pause the jobs whose command was killed, and free the states of those that have ended."""
    tokens = [path.name for path in root.glob("*") if path.is_dir()]
    if not tokens:
        return
    jobs, ours = Jobs(database).statuses(tokens), f"{database.identity()}-"
    for token in tokens:
        job_id, status = jobs.get(token, (0, "deleted"))
        if status in RESTING or not (job_id or token.startswith(ours)):
            continue
        # On a full disk this cannot be written, which must not keep anyone from reading.
        with suppress(InUseError, OSError, DatabaseError), scratch_folder(database, root, token):
            Jobs(database).set_status(job_id, ACTIVE, "paused", message="its process was killed")
