"""Where plywave keeps its data, from the environment."""

import os
from pathlib import Path

from platformdirs import user_data_path
from sqlalchemy import URL

from plywave.db.database import Database
from plywave.errors import PlywaveError
from plywave.scheduler.scratch import fail_abandoned_jobs


def home() -> Path:
    chosen = os.environ.get("PLYWAVE_HOME")
    path = Path(chosen).expanduser().absolute() if chosen else user_data_path("plywave", False)
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise PlywaveError(
            f"cannot use {path} as the data folder: {error.strerror}; set PLYWAVE_HOME to another"
        ) from error
    return path


def scratch_root() -> Path:
    return home() / "running"


def database() -> Database:
    url = os.environ.get("PLYWAVE_DATABASE_URL")
    opened = Database(url or URL.create("sqlite", database=str(home() / "plywave.db")))
    fail_abandoned_jobs(opened, scratch_root())
    return opened


def default_workers() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
